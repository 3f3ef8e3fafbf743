# NEO4J_PASSWORD=... docker compose -f docker/compose.yaml up
name: kgengine

services:
  neo4j:
    image: neo4j:5.26-community
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?Set NEO4J_PASSWORD, to 8 characters or more}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_server_memory_heap_max__size: 2g
      NEO4J_server_memory_pagecache_size: 2g
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - neo4j:/data
    healthcheck:
      test: [CMD, wget, -q, --spider, http://localhost:7474]
      interval: 5s
      retries: 60

  load:
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args:
        EXTRAS: ${KGENGINE_EXTRAS:-}
    environment:
      NEO4J_URI: bolt://neo4j:7687
      NEO4J_PASSWORD: ${NEO4J_PASSWORD:?Set NEO4J_PASSWORD, to 8 characters or more}
      # What to build, as in "sample". Empty for the full graph.
      SOURCES: ${KGENGINE_SOURCES:-}
    command: [sh, -c, 'kgengine build $$SOURCES && kgengine push --neo4j "$$NEO4J_URI"']
    volumes:
      - graph:/data
    depends_on:
      neo4j:
        condition: service_healthy

volumes:
  neo4j:
  graph:
