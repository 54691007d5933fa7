# A mesh of four nodes on one machine:
#
#   docker compose -f deploy/compose.yaml up --build --wait
#   docker compose -f deploy/compose.yaml run --rm client entail "Mira owns a beagle." "Mira owns a dog."
#
# `setup` founds the mesh once, and renews its certificates at every start.
# The signing key stays in its volume, which no server mounts.
name: lexmesh

x-lexmesh: &lexmesh
  image: lexmesh
  pull_policy: never
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment:
    LEXMESH_CONFIG: /etc/lexmesh.toml
  volumes:
    - member:/var/lib/lexmesh
    - cache:/var/cache/lexmesh
    - ./compose.toml:/etc/lexmesh.toml:ro

x-server: &server
  <<: *lexmesh
  restart: unless-stopped
  init: true # As process 1, a frozen server could not end itself.
  stop_grace_period: 60s
  depends_on:
    setup: { condition: service_completed_successfully }
  healthcheck:
    test: [CMD, lexmesh, mesh, check, "127.0.0.1:7710"]
    interval: 15s
    timeout: 15s
    start_period: 10m

services:
  setup:
    <<: *lexmesh
    pull_policy: build
    build: { context: .., dockerfile: deploy/Dockerfile }
    environment: {}
    volumes:
      - member:/var/lib/lexmesh
      - cache:/var/cache/lexmesh
      - admin:/var/lib/lexmesh-admin
    entrypoint: [sh, -euc]
    command:
      - |
        admin() { LEXMESH_HOME=/var/lib/lexmesh-admin lexmesh mesh "$$@"; }
        [ -d /var/lib/lexmesh-admin/meshes/lab ] || admin init lab
        if [ ! -d /var/lib/lexmesh/meshes/lab ]; then
          admin invite nodes --replace --no-mdns --output /tmp/nodes.invitation
          lexmesh mesh join /tmp/nodes.invitation
        fi
        admin renew --no-mdns
        cp /var/lib/lexmesh-admin/meshes/lab/members.list /var/lib/lexmesh/meshes/lab/.members.list
        mv /var/lib/lexmesh/meshes/lab/.members.list /var/lib/lexmesh/meshes/lab/members.list
        lexmesh resources build

  lookups:
    <<: *server
    command: [serve, lemmatizer, synonyms, antonyms, paraphrases, acronyms, background, --host=0.0.0.0, --port=7710, --grace=30]

  parser:
    <<: *server
    command: [serve, parser, --host=0.0.0.0, --port=7710, --grace=30]
    deploy: { replicas: 2 }

  judge:
    <<: *server
    command: [serve, text-transformation, hypothesis-transformation, fitness, entailment, answers, check, --host=0.0.0.0, --port=7710, --grace=30]

  client:
    <<: *lexmesh
    profiles: [client]

volumes:
  admin:
  member:
  cache:
