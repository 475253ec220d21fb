// Express with nothing added, serving STATUS_LIST: Credo's status list, and the floor for our public reads.
import express from 'express';

const token = Buffer.from(process.env.STATUS_LIST ?? '');

express()
  .get('/status-list', (_req, res) => res.setHeader('content-type', 'application/statuslist+jwt').end(token))
  .listen(Number(process.env.PORT), '127.0.0.1').keepAliveTimeout = 65_000;
