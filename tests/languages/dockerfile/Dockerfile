ARG VERSION=3
# The decoy build.
FROM python:${VERSION} AS builder
ENV APP_HOME=/decoy MODE="decoy"
RUN make decoy

FROM builder as tested
RUN make decoy

FROM alpine:3
COPY --from=builder /decoy $APP_HOME
CMD ["decoy"]
