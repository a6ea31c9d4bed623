# A team server with a catalog, on one machine. See "Docker" in docs/other-code.md.
name: vera

services:
  vera:
    build: .
    image: vera
    command: [serve, --repo, /repo, --host, 0.0.0.0, --allow, catalog]
    environment:
      VERA_SERVE_TOKEN: ${VERA_SERVE_TOKEN:?Set it to a long random string}
      VERA_CATALOG_URL: http://opensearch:9200
    ports:
      - 127.0.0.1:8372:8372
    volumes:
      - ${VERA_REPO:?Set it to the folder to serve}:/repo:ro
      - vera-data:/data
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    init: true
    restart: unless-stopped
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8372/healthz')"]
    depends_on:
      opensearch:
        condition: service_healthy

  # It has no login, so it publishes no port.
  opensearch:
    image: opensearchproject/opensearch:3.5.0
    environment:
      discovery.type: single-node
      DISABLE_SECURITY_PLUGIN: "true"
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      OPENSEARCH_JAVA_OPTS: -Xms1g -Xmx1g
    volumes:
      - opensearch-data:/usr/share/opensearch/data
    restart: unless-stopped
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow"]
      interval: 10s
      start_period: 2m

volumes:
  vera-data:
  opensearch-data:
