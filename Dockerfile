# `vera mcp` by default, or any other command. See "Docker" in docs/other-code.md.
FROM python:3.13-slim-trixie AS build
COPY pyproject.toml README.md LICENSE /source/
COPY src /source/src
RUN python -m venv /opt/vera \
    && /opt/vera/bin/pip install --no-cache-dir --only-binary :all: "/source[catalog,pattern]"

FROM python:3.13-slim-trixie
# The mounted repository belongs to another user, which git would refuse. Vera runs nothing that it configures.
# Anyone may write to /data, so that `--user` can name the owner of files that others cannot read.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git openssh-client \
    && rm -rf /var/lib/apt/lists/* \
    && git config --system safe.directory '*' \
    && useradd --uid 10001 --no-create-home --home-dir /data vera \
    && install -d -m 1777 /data
COPY --from=build /opt/vera /opt/vera
ENV PATH=/opt/vera/bin:$PATH HOME=/data VERA_HOME=/data/vera
USER 10001
VOLUME /data
WORKDIR /repo
EXPOSE 8372
ENTRYPOINT ["vera"]
CMD ["mcp"]
