import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { Admission } from '@svc-trust/http';
import { eventually, tally, times } from '@svc-trust/testing';
import { Registry } from 'prom-client';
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
