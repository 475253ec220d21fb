# The stores of the local stack, for machines that have Docker but neither the servers nor conda.
# `npm start` and `npm test` choose the ports and form MongoDB's replica set.
services:
  mongodb:
    image: mongo:8
    command: ['--replSet', 'rs0', '--bind_ip_all', '--wiredTigerCacheSizeGB', '0.5']
    ports: ['127.0.0.1:${SVC_MONGODB_PORT:-27017}:27017']
    volumes: ['mongodb:/data/db']
    restart: on-failure

  redis:
    image: redis:8
    # Nothing is saved: a snapshot could bring a used nonce back.
    command: ['redis-server', '--save', '', '--appendonly', 'no']
    ports: ['127.0.0.1:${SVC_REDIS_PORT:-6379}:6379']
    restart: on-failure

  rabbitmq:
    image: rabbitmq:4
    # RabbitMQ finds its data by the host name.
    hostname: rabbitmq
    ports: ['127.0.0.1:${SVC_RABBITMQ_PORT:-5672}:5672']
    volumes: ['rabbitmq:/var/lib/rabbitmq']
    restart: on-failure

volumes:
  mongodb:
  rabbitmq:
