# A coding agent beside the project's database.
services:
  agent:
    image: localhost/sandsieve-base
    user: dev
    command: sleep infinity
    volumes:
      - .:/work
      - ~/.ssh:/home/dev/.ssh:ro # so that git can push
    environment:
      - OPENAI_API_KEY # for the agent
      - DATABASE_URL=http://db:5432
    depends_on: [db]
  db:
    # A web server plays the database.
    image: localhost/sandsieve-base
    command: [httpd, -f, -p, "5432", -h, /etc]
