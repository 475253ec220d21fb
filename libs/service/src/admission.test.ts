import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, jest, test } from '@jest/globals';
import { Admission } from '@svc-trust/http';
import { eventually, expectRefusal, tally, times } from '@svc-trust/testing';
import { Registry } from 'prom-client';
import supertest from 'supertest';
import { listen } from './server';

const CLIENTS = 400;

test('waiting bodies in chunks count by what has come of them', async () => {
  const { admit } = new Admission((req, res) => void text(req).then(() => res.end()), new Registry());
  let accepted = 0;
  const server = await listen({ handler: admit, onConnection: () => accepted++ }, '127.0.0.1', 0, 'PORT');
  const sockets = await times(CLIENTS, () => connect(server.port, '127.0.0.1'));
  await eventually(() => expect(accepted).toBe(CLIENTS));
  // The server shares this thread, so all requests are there before it looks at one.
  const burst = async (bytes) => {
    const body = `${bytes.toString(16)}\r\n${' '.repeat(bytes)}\r\n0\r\n\r\n`;
    for (const socket of sockets)
      socket.write(`POST / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n${body}`);
    const answers = await Promise.all(sockets.map((socket) => once(socket, 'data')));
    return Object.keys(tally(answers.map((answer) => String(answer).split(' ')[1])));
  };
  try {
    expect(await burst(60_000)).toEqual(['200', '503']);
    expect(await burst(2000)).toEqual(['200']);
  } finally {
    for (const socket of sockets) socket.destroy();
    await server.drain();
  }
});

test('beyond 4,096 requests at once it sheds with 503 and Retry-After, and recovers when the callers leave', async () => {
  const [held, metrics] = [[], new Registry()];
  const { admit } = new Admission((req, res) => (req.url === '/held' ? held.push(res) : res.end()), metrics);
  const server = await listen({ handler: admit }, '127.0.0.1', 0, 'PORT');
  const ask = () => supertest(`http://127.0.0.1:${server.port}`).get('/');
  const sockets = [];
  try {
    // Pipelined, so that few connections are needed, and so that most answers never get their turn.
    while (sockets.length < 16) {
      sockets.push(connect(server.port, '127.0.0.1'));
      sockets.at(-1).write('GET /held HTTP/1.1\r\nHost: a\r\n\r\n'.repeat(256));
      await eventually(() => expect(held.length).toBe(256 * sockets.length));
    }
    const shed = await ask().expect('retry-after', '2');
    expectRefusal(shed, 503, 'temporarily_unavailable', 'overloaded');
    expect(await metrics.metrics()).toMatch(/^svc_http_requests_shed_total 1$/m);

    for (const socket of sockets) socket.destroy();
    for (const res of held) res.end();
    await eventually(() => ask().expect(200));
  } finally {
    for (const socket of sockets) socket.destroy();
    await server.drain();
  }
});

test('when many parties hang, the longest waiter makes room for one that is only slow', async () => {
  const waiting = new Map();
  const admission = new Admission(async (req, res) => {
    await admission.waitForMemory(req, 2 ** 21);
    await admission
      .dependingOn(req, req.url, () => new Promise((resolve) => waiting.set(req.url, resolve)))
      .catch(({ status }) => (res.statusCode = status));
    res.end();
  }, new Registry());
  const server = await listen({ handler: admission.admit }, '127.0.0.1', 0, 'PORT');
  const answers = [];
  for (const party of ['/a', '/b', '/c', '/slow']) {
    answers.push(fetch(`http://127.0.0.1:${server.port}${party}`).then(({ status }) => status));
    await eventually(() => expect(waiting.has(party)).toBe(true));
  }
  await Promise.race(answers);
  for (const resolve of waiting.values()) resolve();
  expect(await Promise.all(answers)).toEqual([503, 200, 200, 200]);
  await server.drain();
});

test('however slow the processor, a request gets past uploads that stall', async () => {
  let stalled = 0;
  const admission = new Admission((req, res) => {
    if (req.method === 'GET') return res.end();
    admission.waitForBody(req, () => res.end());
    stalled++;
  }, new Registry());
  const server = await listen({ handler: admission.admit }, '127.0.0.1', 0, 'PORT');
  const sockets = await times(30, () => connect(server.port, '127.0.0.1'));
  for (const socket of sockets) socket.write('POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n');
  await eventually(() => expect(stalled).toBe(30));
  let now = performance.now();
  const clock = jest.spyOn(performance, 'now').mockImplementation(() => (now += 1));
  try {
    await supertest(`http://127.0.0.1:${server.port}`).get('/').timeout(20_000).expect(200);
  } finally {
    clock.mockRestore();
    for (const socket of sockets) socket.destroy();
    await server.drain();
  }
});

test('a client that asks to close the connection can finish its upload, and then reads an early refusal', async () => {
  const server = await listen({ handler: (_req, res) => res.writeHead(503).end() }, '127.0.0.1', 0, 'PORT');
  const [socket, body] = [connect(server.port, '127.0.0.1'), Buffer.alloc(16_000_000)];
  socket.write(`POST / HTTP/1.1\r\nHost: a\r\nConnection: close\r\nContent-Length: ${body.length}\r\n\r\n`);
  socket.write(body);
  try {
    await once(socket, 'drain');
    expect(await text(socket)).toMatch(/^HTTP\/1.1 503/);
  } finally {
    await server.drain();
  }
});
