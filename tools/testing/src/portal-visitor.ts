import { generatePrivateKey } from '@svc-trust/crypto';
import { appendEntry, createLog, TDW } from '@svc-trust/did';
import { newSigner, stateOf } from './foreign-issuer';

/** Someone at the portal without a browser, who can send what no page offers. */
export class PortalVisitor {
  cookies = new Map();
  setCookies = [];
  csrfToken = '';

  constructor(url) {
    this.url = url;
  }

  static async signedIn(url, account, next = '/') {
    const visitor = new PortalVisitor(url);
    const chooser = await visitor.get(`/sign-in?next=${encodeURIComponent(next)}`);
    visitor.landing = await visitor.send(chooser.url, { account });
    visitor.csrfToken = /name="csrf_token" value="([^"]+)"/.exec(visitor.landing.text)[1];
    return visitor;
  }

  get(path) {
    return this.send(path);
  }

  post(path, fields = {}, headers = {}) {
    return this.send(path, { csrf_token: this.csrfToken, ...fields }, headers);
  }

  upload(path, content, name = 'did.jsonl') {
    const form = new FormData();
    form.set('csrf_token', this.csrfToken);
    form.set('log', new Blob([content]), name);
    return this.send(path, form);
  }

  get cookie() {
    return [...this.cookies].map((pair) => pair.join('=')).join('; ');
  }

  /** Follows redirects. `text` has its white space folded. */
  async send(target, fields, headers = {}) {
    const url = new URL(target, this.url).href;
    const { cookie } = this;
    const request = fields && {
      method: 'POST',
      body: fields instanceof FormData ? fields : new URLSearchParams(fields),
    };
    const answer = await fetch(url, { ...request, headers: { cookie, ...headers }, redirect: 'manual' });
    for (const line of answer.headers.getSetCookie()) {
      this.setCookies.push(line);
      this.cookies.set(...line.split(';')[0].split('='));
    }
    const text = (await answer.text()).replace(/\s+/g, ' ');
    const location = answer.headers.get('location');
    return location
      ? this.send(new URL(location, url).href)
      : { url, status: answer.status, headers: answer.headers, text };
  }
}

/** A new DID log for an entry's URL. */
export async function logFor(url) {
  const [signer, key] = [newSigner('EdDSA'), generatePrivateKey('ES256')];
  const keys = { authentication: [], assertionMethod: [{ name: 'assert-key-01', key }] };
  return { ...(await createLog({ url, method: TDW, keys, signer, now: new Date() })), signer, key };
}

/** Publishes a DID with an access token that the portal has shown. Returns what `stack.issuer` needs of it. */
export async function publishDid(registry, partnerId, accessToken) {
  const entries = `/api/v1/identifier/business-entities/${partnerId}/identifier-entries`;
  const entry = (await registry.api.post(entries).auth(accessToken, { type: 'bearer' }).expect(201)).body;
  const { did, line, signer, key } = await logFor(entry.identifier_registry_url);
  const upload = (log) =>
    registry.api
      .put(`${entries}/${entry.id}`)
      .auth(accessToken, { type: 'bearer' })
      .type('text')
      .send(log)
      .expect(200);
  await upload(line);
  const ending = { parameters: { deactivated: true }, document: { id: did }, signer, now: new Date() };
  return {
    did,
    keys: { assertion: key.export({ type: 'pkcs8', format: 'pem' }) },
    deactivate: async () => upload(`${line}\n${await appendEntry(stateOf(line), ending)}`),
  };
}
