import { KeyObject, webcrypto } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:http';
import { createServer } from 'node:https';
import { scratchFile } from './test-run';

/** A self-signed certificate for localhost. `file` is for NODE_EXTRA_CA_CERTS. */
export async function localCertificate() {
  await import('reflect-metadata');
  const x509 = await import('@peculiar/x509');
  const keys = await webcrypto.subtle.generateKey({ name: 'ECDSA', namedCurve: 'P-256' }, true, [
    'sign',
    'verify',
  ]);
  const certificate = await x509.X509CertificateGenerator.createSelfSigned(
    {
      name: 'CN=localhost',
      keys,
      signingAlgorithm: { name: 'ECDSA', hash: 'SHA-256' },
      extensions: [new x509.SubjectAlternativeNameExtension([{ type: 'dns', value: 'localhost' }])],
    },
    webcrypto,
  );
  const cert = certificate.toString('pem');
  const key = KeyObject.from(keys.privateKey).export({ type: 'pkcs8', format: 'pem' });
  return { cert, key, file: scratchFile(cert) };
}

/** Ends TLS on loopback, and passes every request on to a local port as it is. */
export async function startTlsProxy(port) {
  const { cert, key, file } = await localCertificate();
  const server = createServer({ cert, key }, (req, res) => {
    const headers = { ...req.headers, 'x-forwarded-for': req.socket.remoteAddress };
    const forwarded = request(
      { host: '127.0.0.1', port, path: req.url, method: req.method, headers, agent: false },
      (answer) => answer.pipe(res.writeHead(answer.statusCode, answer.headers)),
    );
    req.pipe(forwarded.on('error', () => (res.headersSent ? res.destroy() : res.writeHead(502).end())));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `https://localhost:${server.address().port}`,
    caFile: file,
    stop: () => server.close().closeAllConnections(),
  };
}
