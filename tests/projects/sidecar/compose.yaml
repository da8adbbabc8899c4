services:
  agent:
    image: localhost/sandsieve-base
    command: sleep infinity
    volumes: [".:/work"]
    networks: [inside]
    depends_on: [proxy]
    environment:
      http_proxy: http://proxy:8888
      https_proxy: http://proxy:8888
  proxy:
    image: localhost/sandsieve-base
    command: tinyproxy -d -c /etc/proxy/tinyproxy.conf
    volumes: ["./proxy:/etc/proxy:ro"]
    networks: [inside, default]
networks:
  inside:
    internal: true
