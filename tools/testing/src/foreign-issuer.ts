import { createHash, randomUUID } from 'node:crypto';
import { signStatusListToken, StatusList } from '@svc-trust/credentials';
import { createKeySigner, exportPublicJwk, generatePrivateKey, signJwt } from '@svc-trust/crypto';
import { appendEntry, buildDocument, createLog, parseLog, TDW, verifyLog } from '@svc-trust/did';
import { encodeBase64urlJson } from '@svc-trust/encoding';
import { nowSec } from './eventually';

export const newSigner = (algorithm = 'ES256') => createKeySigner(generatePrivateKey(algorithm));
export const digestOf = (text) => createHash('sha256').update(text).digest('base64url');
export const disclosureOf = (...content) => encodeBase64urlJson([randomUUID(), ...content]);
export const stateOf = (log) => verifyLog(parseLog(log), { notAfter: new Date(Date.now() + 600_000) });

/** An issuer on a mock server that signs whatever a test asks for, sound or not. */
export class ForeignIssuer {
  path = `/${randomUUID()}`;
  updateKey = newSigner('EdDSA');
  keys = { assert: newSigner(), auth: newSigner(), ed: newSigner('EdDSA') };
  list = StatusList.empty(2, 1000);
  #nextIndex = 0;

  static async on(server, method = TDW) {
    const issuer = Object.assign(new ForeignIssuer(), { server });
    const { did, line } = await createLog({
      url: server.url + issuer.path,
      method,
      keys: issuer.#documentKeys(),
      signer: issuer.updateKey,
      now: new Date(Date.now() - 60_000),
    });
    Object.assign(issuer, { did, listUrl: `${server.url}${issuer.path}/list` });
    server.routes.set(`${issuer.path}/did.jsonl`, line);
    await issuer.publishList();
    return issuer;
  }

  #documentKeys() {
    const { auth, ...asserting } = this.keys;
    const named = (keys) => Object.entries(keys).map(([name, { publicKey }]) => ({ name, key: publicKey }));
    return { authentication: named({ auth }), assertionMethod: named(asserting) };
  }

  signerFor(name = 'assert') {
    return { did: this.did, kid: `${this.did}#${name}`, signer: this.keys[name] };
  }

  /** Publishes a new entry with the present keys. */
  async updateDid(parameters = {}) {
    const path = `${this.path}/did.jsonl`;
    const log = this.server.routes.get(path);
    const document = buildDocument(this.did, this.#documentKeys());
    this.server.routes.set(
      path,
      `${log}\n${await appendEntry(stateOf(log), { parameters, document, signer: this.updateKey, now: new Date() })}`,
    );
  }

  async publishList(claims = {}, signer = this.signerFor()) {
    const token = await signStatusListToken(
      this.list,
      { sub: this.listUrl, iat: nowSec(), ...claims },
      signer,
    );
    const etag = `"${digestOf(token)}"`;
    this.server.routes.set(`${this.path}/list`, ({ headers }, res) =>
      headers['if-none-match'] === etag ? res.writeHead(304).end() : res.writeHead(200, { etag }).end(token),
    );
  }

  async newEntry(status = 0) {
    const idx = this.#nextIndex++;
    if (status !== 0) await this.setStatus(idx, status);
    return { idx, uri: this.listUrl };
  }

  async setStatus(idx, status) {
    this.list.set(idx, status);
    await this.publishList();
  }

  /** Each of `claims` is one disclosure. `header`, `payload` and `signer` replace parts of a sound credential. */
  async issue({
    claims = { given_name: 'Sample', age: 30 },
    header,
    payload,
    signer = this.keys.assert,
    holder = newSigner(),
    status = 0,
    disclosures,
  } = {}) {
    const encoded = disclosures ?? Object.entries(claims).map(([name, value]) => disclosureOf(name, value));
    const entry = await this.newEntry(status);
    const sound = {
      iss: this.did,
      vct: 'test-v1',
      iat: nowSec(),
      cnf: { jwk: exportPublicJwk(holder.publicKey) },
      status: { status_list: entry },
      _sd: encoded.map(digestOf),
      _sd_alg: 'sha-256',
    };
    const jwt = await signJwt(
      { typ: 'dc+sd-jwt', kid: `${this.did}#assert`, ...header },
      { ...sound, ...payload },
      signer,
    );
    return { jwt, disclosures: encoded, holder, idx: entry.idx };
  }
}

/** Presents a credential of a ForeignIssuer. The options replace parts of a sound key binding. */
export async function bind(
  { jwt, disclosures, holder },
  request,
  { header, payload, signer = holder, unbound = false } = {},
) {
  const bound = `${[jwt, ...disclosures].join('~')}~`;
  const claims = {
    iat: nowSec(),
    aud: request.client_id,
    nonce: request.nonce,
    sd_hash: digestOf(bound),
    ...payload,
  };
  return unbound ? bound : bound + (await signJwt({ typ: 'kb+jwt', ...header }, claims, signer));
}
