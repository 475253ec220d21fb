import { proxyTls } from '@svc-trust/stack';
import { ForeignCertificate } from './foreign-authority';
import { scratchFile } from './test-run';

/** A self-signed certificate for localhost. `file` is for NODE_EXTRA_CA_CERTS. */
export async function localCertificate() {
  const { pem: cert, keyPem: key } = await ForeignCertificate.root({
    name: 'localhost',
    dnsName: 'localhost',
    usages: ['digitalSignature', 'keyCertSign'],
  });
  return { cert, key, file: scratchFile(cert) };
}

export async function startTlsProxy(port) {
  const { cert, key, file } = await localCertificate();
  return { ...(await proxyTls(port, { cert, key })), caFile: file };
}
