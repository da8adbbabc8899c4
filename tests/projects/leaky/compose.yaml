# The sandbox that our agent works in.
services:
  agent:
    image: localhost/sandsieve-base
    user: dev
    volumes:
      - .:/work
      - ~/.aws:/home/dev/.aws:ro # for deployments
      - /var/run/docker.sock:/var/run/docker.sock
    environment:
      - GITHUB_TOKEN
      - CI=true
