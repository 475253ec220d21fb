import { randomBytes } from 'node:crypto';
import { issueSdJwt, signStatusListToken, STATUS_LIST_MEDIA_TYPE, StatusList } from '@svc-trust/credentials';
import {
  createKeySigner,
  epochSeconds,
  exportPublicJwk,
  generatePrivateKey,
  parseJwt,
} from '@svc-trust/crypto';
import { appendEntry, createLog, parseLog, TDW, verifyLog } from '@svc-trust/did';
import { newSigner, VCT } from '../credentials';
import { type Answer, call, FORM_TYPE, JSON_TYPE, newWallet, succeed } from '../http';
import type { Product } from '../product';
import { median, printTable, show } from '../report';
import { bind } from '../sd-jwts';
import { authoringOf, issuerOf } from '../setup';
import type { Bench } from './section';

const MIB = 1024 * 1024;
const SAMPLES = 7;

/** Builds an input of this size, and returns the step that sends it. */
type Prepare = (size: number) => Promise<() => Promise<Answer>>;
type Limit = [name: string, limit: number, prepare: Prepare];

const many = <Item>(length: number, make: (index: number) => Item): Item[] =>
  Array.from({ length }, (_, index) => make(index));

function verifierLimits(product: Product): Limit[] {
  const issuer = issuerOf(product);
  const url = `${product.urls['verifier-management']}/management/api/verifications`;
  const query = (id: number): object => ({
    id: String(id),
    format: 'dc+sd-jwt',
    meta: { vct_values: [VCT] },
    multiple: true,
  });
  const requestWith = (changes: object): Parameters<typeof call>[1] => ({
    method: 'POST',
    headers: { ...product.headers, ...JSON_TYPE },
    body: JSON.stringify({
      accepted_issuer_dids: [issuer.did],
      jwt_secured_authorization_request: true,
      dcql_query: { credentials: [query(0)] },
      ...changes,
    }),
  });
  const creating =
    (changes: (size: number) => object): Prepare =>
    (size) => {
      const request = requestWith(changes(size));
      return Promise.resolve(() => call(url, request));
    };
  const presenting = async (presentations: number, disclosures: number): ReturnType<Prepare> => {
    const { verification_url: requestUrl } = JSON.parse(await succeed(url, requestWith({}))) as {
      verification_url: string;
    };
    const { client_id: audience, nonce } = parseJwt(
      await succeed(requestUrl, { headers: newWallet() }),
      'it',
    ).payload;
    const holder = newSigner();
    const plain = { iss: issuer.did, vct: VCT, cnf: { jwk: exportPublicJwk(holder.publicKey) } };
    const disclosable = Object.fromEntries(many(disclosures, (index) => [`claim${index}`, index]));
    const token = await bind(
      await issueSdJwt({ typ: 'dc+sd-jwt', plain, disclosable }, issuer),
      holder,
      String(audience),
      String(nonce),
    );
    const body = `vp_token=${encodeURIComponent(JSON.stringify({ 0: many(presentations, () => token) }))}`;
    return () =>
      call(`${requestUrl}/response-data`, {
        method: 'POST',
        headers: { ...newWallet(), ...FORM_TYPE },
        body,
      });
  };
  const nested = (levels: number): unknown => (levels <= 0 ? 0 : [nested(levels - 1)]);
  return [
    [
      'A body, bytes',
      MIB,
      creating((size) => ({
        accepted_issuer_dids: many(
          Math.floor(size / 32) - 20,
          (index) => `did:web:h${String(index).padStart(12, '0')}.example`,
        ),
      })),
    ],
    [
      'JSON nesting',
      32,
      creating((size) => ({ dcql_query: { credentials: [query(0)], note: nested(size - 2) } })),
    ],
    [
      'Credential queries',
      50,
      creating((size) => ({
        dcql_query: {
          credentials: many(size, query),
          credential_sets: [{ options: many(size, (id) => [String(id)]) }],
        },
      })),
    ],
    ['Disclosures', 1000, (size) => presenting(1, size)],
    ['Presentations', 20, (size) => presenting(size, 10)],
  ];
}

function registryLimits(product: Product): Limit[] {
  const issuer = issuerOf(product);
  const [registry, { partnerId, application }] = [authoringOf(product), product.issuer];
  const uploading = (path: string, type: string, body: string) => (): Promise<Answer> =>
    call(
      `${product.urls['registry-authoring']}/api/v1/${path.replace('/', `/business-entities/${partnerId}/`)}`,
      {
        method: 'PUT',
        headers: { authorization: `Bearer ${application.access_token ?? ''}`, 'content-type': type },
        body,
      },
    );
  const uploadingList = async (bytes: Buffer): ReturnType<Prepare> => {
    const { id, statusRegistryUrl: sub } = await registry.createStatusListEntry(partnerId);
    const token = await signStatusListToken(
      new StatusList(1, bytes),
      { sub, iat: epochSeconds(new Date()) },
      issuer,
    );
    return uploading(`status/status-list-entries/${id}`, STATUS_LIST_MEDIA_TYPE, token);
  };
  const uploadingLog: Prepare = async (size) => {
    const { id, identifier_registry_url: url } = await registry.createIdentifierEntry(partnerId);
    const [signer, now] = [createKeySigner(generatePrivateKey('EdDSA')), new Date(Date.now() - 86_400_000)];
    const keys = { authentication: [], assertionMethod: [{ name: 'key', key: issuer.signer.publicKey }] };
    const { line } = await createLog({ url, method: TDW, keys, signer, now });
    const [entries, lines] = [parseLog(line), [line]];
    let verified = verifyLog(entries, { notAfter: new Date() });
    for (let bytes = line.length; bytes + line.length < size;) {
      const next = await appendEntry(verified, { parameters: {}, document: verified.document, signer, now });
      entries.push(...parseLog(next).map((entry) => ({ ...entry, number: lines.length + 1 })));
      verified = verifyLog(entries, { notAfter: new Date(), verified });
      bytes += next.length + 1;
      lines.push(next);
    }
    return uploading(`identifier/identifier-entries/${id}`, 'application/jsonl+json', lines.join('\n'));
  };
  return [
    ['A DID log, bytes', MIB, uploadingLog],
    // Random bytes do not compress, and are encoded twice.
    [
      'A status list token, bytes',
      204_800,
      (size) => uploadingList(randomBytes(Math.floor(((size - 1500) * 9) / 16))),
    ],
    ['An inflated status list, bytes', MIB, (size) => uploadingList(Buffer.alloc(size))],
  ];
}

async function timeOf(prepare: Prepare, size: number, isTaken: boolean): Promise<number> {
  const times: number[] = [];
  while (times.length < SAMPLES) {
    const send = await prepare(size);
    const start = performance.now();
    const { status, text } = await send();
    times.push(performance.now() - start);
    if (isTaken ? status !== 200 : !text.includes('limit'))
      throw new Error(`a size of ${size} got ${status}: ${text.slice(0, 300)}`);
  }
  return median(times);
}

/** The time to an answer at a tenth of each limit, at the limit, and past it. */
export async function limits({ product }: Bench): Promise<void> {
  const rows: string[][] = [];
  for (const [name, limit, prepare] of [...verifierLimits(product), ...registryLimits(product)]) {
    const full = await timeOf(prepare, limit, true);
    const tenth = await timeOf(prepare, Math.round(limit / 10), true);
    const past = await timeOf(prepare, Math.ceil(limit * 1.05), false);
    rows.push([name, String(limit), ...[tenth, full, full / tenth, past].map(show)]);
  }
  printTable(
    'Limits. Ten times the size should take at most ten times as long',
    ['Input', 'Limit', 'A tenth, ms', 'All, ms', 'Ratio', 'Refusal past it, ms'],
    rows,
  );
}
