import { execFile } from 'node:child_process';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from '@jest/globals';
import { issuerClient } from '@svc-trust/client';
import {
  eventually,
  imageProgram,
  publishedStatusesOf,
  scratchDirectory,
  useStack,
} from '@svc-trust/testing';
import { collect } from '@svc-trust/wallet';
import { parse } from 'csv-parse/sync';

const API_KEY = 'the-key-of-the-registrar-in-these-tests';
const stack = useStack();
const cwd = scratchDirectory();
let cli, issuer, client;

const schema = {
  required: ['name', 'number'],
  properties: {
    name: { type: 'string', title: 'Full name' },
    number: { type: 'string', pattern: '^\\d{5}$' },
    born: { $ref: '#/$defs/day' },
    year: { type: 'integer', minimum: 1 },
    enrolled: { type: 'boolean' },
    address: { properties: { zip: { type: 'string' } } },
    subjects: { type: 'array', items: { enum: ['law', 'art'] } },
  },
  $defs: { day: { type: 'string', format: 'date' } },
};

beforeAll(async () => {
  [cli, issuer] = await Promise.all([
    imageProgram('svc-trust'),
    stack.issuer({ MANAGEMENT_AUTH: 'api-key', MANAGEMENT_API_KEYS: API_KEY }),
  ]);
  client = issuerClient({ url: issuer.url, apiKey: API_KEY });
  await client.putCredentialType('card', {
    format: 'dc+sd-jwt',
    vct: 'card',
    issuance: { revocable: true, schema },
  });
});

function run(line) {
  let child;
  const env = { ISSUER_URL: issuer.url, ISSUER_API_KEY: API_KEY };
  const ended = new Promise((done) => {
    child = execFile(process.execPath, [cli, ...line.split(' ')], { cwd, env }, (error, stdout, stderr) =>
      done({
        code: error?.code ?? 0,
        stdout,
        stderr,
        json: line.includes('--json') ? JSON.parse(stdout) : undefined,
      }),
    );
  });
  return Object.assign(ended, { child });
}

function offer(name, text, options = '') {
  writeFileSync(join(cwd, `${name}.csv`), text);
  return run(`offers create --type card --tag ${name} ${name}.csv ${options}`.trim());
}
const resultOf = (name, delimiter = ',') =>
  parse(readFileSync(join(cwd, `${name}-offers.csv`)), { bom: true, columns: true, delimiter });
const countOf = async (tag) => (await client.listCredentials({ tag })).page.totalElements;

describe('offers create', () => {
  test("a file as Excel saves it becomes credentials with the schema's types, and a result for a mail merge", async () => {
    const text = [
      '\ufeffNew students;;;;;;;;',
      ';;;;;;;;',
      'Full name;Number;Born;Year;Enrolled;address.zip;Subjects;Mail;Valid until',
      'Zoë Müller;00123;03.04.2001;1;TRUE;0800;"law; art";zoe@example.org;2090-09-30',
      ';;;;;;;;',
      '=1+1;00124;;2;false;;;;',
    ].join('\r\n');
    const { code, stdout, stderr } = await offer(
      'excel',
      text,
      '--reference number --ignore mail --tx-code --qr codes',
    );
    expect([code, stdout]).toEqual([0, '2 new offers. The links are in excel-offers.csv\n']);
    expect(stderr).toMatch(/Row 1 is above the header[^]*Mail → ignored[^]*Offering: 2 of 2/);

    const [zoe, formula] = resultOf('excel', ';');
    expect([zoe.Mail, zoe.Number, formula['Full name']]).toEqual(['zoe@example.org', "'00123", "'=1+1"]);
    const [{ credential }] = await collect(zoe.offer_deeplink, { txCode: zoe.tx_code });
    expect(credential.claims).toMatchObject({
      name: 'Zoë Müller',
      number: '00123',
      born: '2001-04-03',
      year: 1,
      enrolled: true,
      address: { zip: '0800' },
      subjects: ['law', 'art'],
      exp: Date.parse('2090-09-30T23:59:59Z') / 1000,
    });
    expect(JSON.stringify(credential.claims)).not.toContain('zoe@');
    expect((await client.listCredentials({ reference: '00123' })).content).toMatchObject([
      { id: zoe.management_id },
    ]);
    expect(readFileSync(join(cwd, zoe.qr_file)).toString('latin1', 1, 4)).toBe('PNG');
    expect([zoe.qr_file, 'excel-offers.csv'].map((path) => statSync(join(cwd, path)).mode & 0o077)).toEqual([
      0, 0,
    ]);
  });

  test('lists every fault by row and column, and makes no offer', async () => {
    const text = [
      'name,number,born,year,subjects',
      'Good,00001,,,',
      ',1,03/04/2001,0,',
      'Bad,00002,,two,law;chess',
      'Good,00001,,,',
      'Too, many,00003,,,,x',
      'name,number,born,year,subjects',
    ].join('\n');
    const { code, json } = await offer('faulty', text, '--json');
    expect([code, await countOf('faulty')]).toEqual([1, 0]);
    expect(json.faults.map(({ row, column }) => [row, column])).toEqual([
      [3, 'born'],
      [3, 'name'],
      [3, 'number'],
      [3, 'year'],
      [4, 'year'],
      [4, 'subjects'],
      [5, undefined],
      [6, 'born'],
      [6, undefined],
      [7, undefined],
    ]);
    expect((await offer('faulty', text)).stdout).toMatch(
      /^row 3, column "born": .*--date-order.*\nrow 3, column "name": name is required\n[^]*same offer as row 2[^]*10 faults/,
    );
  });

  test.each([
    ['name,number,grade\nA,00001,5', '', /column "grade": the type has no such claim; give --ignore/],
    ['name,number,Name\nA,00001,B', '', /column "Name": column A gives the claim name too/],
    ['name,number\nA,00001', '--ignore mail', /--ignore names the column "mail"/],
    [
      'name,number\nA,00001\n---,---\nTotal,00001',
      '',
      /row 3: it has no letter.*\nrow 4: it looks like a sum/,
    ],
    ['who,number\nA,00001', '--map who=nmae', /no claim "nmae"; use one, as in --map "who=name"/],
    ['name,number,id\nA,00001,', '--reference id', /row 2, column "id": it is empty/],
    ['name,number\n', '', /no rows below its header/],
    ['name,number\nA,00001', '--out refused.csv', /is no earlier result/],
    ['name,number\nA,00001', '--out nowhere/result.csv', /cannot be written/],
    [
      'name,number\nA,00001',
      '--status-list https://example.org/list',
      /row 2: status_lists\[0\].*is unknown/,
    ],
  ])('refuses %j %s', async (text, options, cause) => {
    const { code, stdout, stderr } = await offer('refused', text, options);
    expect([code, stdout + stderr, await countOf('refused')]).toEqual([1, expect.stringMatching(cause), 0]);
  });

  test('goes on after a kill, in whatever order the rows are then, and doubles no offer', async () => {
    const rows = Array.from({ length: 600 }, (_, index) => `Student,${10_000 + index}`);
    const first = offer('killed', ['name,number', ...rows].join('\n'));
    await eventually(async () => expect(await countOf('killed')).toBeGreaterThan(0));
    first.child.kill('SIGKILL');
    await first;

    const { json } = await offer(
      'killed',
      ['number;name', ...rows.reverse().map((row) => row.split(',').reverse().join(';'))].join('\n'),
      '--json',
    );
    expect([json.existing > 0, json.existing + json.created, await countOf('killed')]).toEqual([
      true,
      600,
      600,
    ]);
    expect(new Set(resultOf('killed', ';').map((row) => row.offer_deeplink)).size).toBe(600);
  });

  test('warns of a second offer to one reference, and keeps the result that it replaces', async () => {
    await offer('fixed', 'name,number\nMisspelt,00077', '--reference number');
    const [first] = resultOf('fixed');
    const { stderr } = await offer('fixed', 'name,number\nCorrected,00077', '--reference number');
    expect(stderr).toContain('row 2: reference: it has a credential of this type already');
    expect(readFileSync(join(cwd, /is kept as (.*)/.exec(stderr)[1]), 'utf8')).toContain(
      first.offer_deeplink,
    );
    expect((await offer('fixed', 'name,number\nCorrected,00077', '--reference number')).stderr).not.toContain(
      'kept',
    );
  });

  test('takes every column for a type that names no claims, and a new claim with +', async () => {
    await client.putCredentialType('open', { format: 'dc+sd-jwt', vct: 'open' });
    const planned = async (text, options) =>
      (await offer('open', text, `${options} --dry-run --json`)).json.offers;
    expect(
      await planned('Students;autumn\nMatr. Nr.;id;a.b;tags\n001;7;x;law, art', '--type open --reference id'),
    ).toMatchObject([
      {
        reference: '7',
        tags: ['art', 'law', 'open'],
        credential_subject_data: { 'Matr. Nr.': '001', id: '7', a: { b: 'x' } },
      },
    ]);
    expect(await planned('name,number,x\nA,00001,y', '--map x=+extra')).toMatchObject([
      { credential_subject_data: { extra: 'y' } },
    ]);
  });

  test('gives no dead link, and a second offer only for another batch', async () => {
    const text = 'name,number\nA,00001';
    await offer('twice', text);
    await client.changeStatus(resultOf('twice')[0].management_id, { credentialStatus: 'CANCELLED' });
    expect((await offer('twice', text)).stderr).toContain('no link for 1 row');
    expect(resultOf('twice')).toMatchObject([{ phase: 'CANCELLED', offer_deeplink: '' }]);
    expect((await offer('twice', text, '--tx-code')).stdout).toContain('with other options');
    await offer('twice', text, '--batch again --dry-run');
    expect(await countOf('twice')).toBe(1);
    await offer('twice', text, '--batch again');
    expect(await countOf('twice')).toBe(2);
  });
});

describe('credentials', () => {
  test('list goes through all pages, and keeps a reference from steering the terminal', async () => {
    expect((await run('credentials list --tag killed --json')).json).toHaveLength(600);
    expect((await run('credentials list --tag nobody --json')).json).toEqual([]);
    await client.createOffer({
      metadata_credential_supported_id: ['card'],
      credential_subject_data: { name: 'A', number: '00001' },
      reference: '\x1b[2J\nx',
      tags: ['escape'],
    });
    expect((await run('credentials list --tag escape')).stdout).toMatch(
      /^id .*\n.* OFFERED .* card {2}\\u001b\[2J\\nx {2}escape\n1 credential\n$/,
    );
  });

  test('a change says how many it touches, and needs consent', async () => {
    await offer('class', 'name,number\nA,00001\nB,00002', '--reference number');
    const held = (await Promise.all(resultOf('class').map((row) => collect(row.offer_deeplink)))).flat();
    expect(await run('credentials revoke --tag class')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/will revoke 2 credentials[^]*--yes/),
    });
    expect((await run('credentials revoke --tag class --dry-run --yes --json')).json).toMatchObject({
      matched: 2,
      changed: 0,
    });
    for (const line of [
      'revoke --yes',
      'revoke --tag= --yes',
      'revoke --reference mistyped --yes',
      'revoke --tag other --tag class --yes',
    ])
      expect((await run(`credentials ${line}`)).code).toBe(1);
    expect(await publishedStatusesOf(held)).toEqual([0, 0]);

    await run('credentials suspend --tag class --reference 00002 --yes');
    expect(await publishedStatusesOf(held)).toEqual([0, 2]);
    expect((await run('credentials reinstate --tag class --yes')).stdout).toMatch(
      /^1 reinstated, 1 skipped:\n.*ISSUED already/,
    );
    expect((await run('credentials erase --tag class --yes')).stdout).toMatch(/^0 erased, 2 skipped/);
    expect(
      await run(`credentials revoke ${resultOf('class')[0].management_id} unknown --yes --json`),
    ).toMatchObject({
      code: 1,
      json: { changed: 1, skipped: [{ id: 'unknown', reason: 'not_found' }] },
    });
    expect(await publishedStatusesOf(held)).toEqual([1, 0]);
    await run('credentials erase --tag class --status revoked --yes');
    expect(await countOf('class')).toBe(1);
  });
});
