// Usage: node webhook-receiver.js <port> <secret>
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { verifyWebhook } from 'svc-trust/client';

const [port, secret] = process.argv.slice(2);

createServer(async (req, res) => {
  try {
    // The signature covers the body as it was sent, so verify before anything parses it.
    console.log(JSON.stringify(verifyWebhook(await text(req), req.headers, secret)));
    res.writeHead(204).end();
  } catch {
    res.writeHead(400).end();
  }
}).listen(Number(port), '127.0.0.1');
