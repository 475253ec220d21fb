import { quote } from '@svc-trust/encoding';
import {
  ApiError,
  type Exchange,
  invalidRequest,
  notFound,
  pageFrom,
  pageOf,
  PAGING,
  route,
  warningList,
} from '@svc-trust/http';
import { anyObject, Warnings } from '@svc-trust/validation';
import * as z from 'zod';
import type { Issuer } from '../issuer';
import type { ConfigurationInFile } from '../metadata/metadata-file';
import type { CredentialTypes, TypeByApi } from './credential-types';
import { storeType } from './store-type';

const TYPES = '/management/api/credential-types';

const ONE_TYPE = {
  path: `${TYPES}/:id`,
  params: { id: z.string().describe('What offers name in metadata_credential_supported_id.') },
};

// The schema of the file checks it, once its text is kept.
const newType = z.looseObject({}).meta({
  id: 'CredentialConfiguration',
  description:
    "As an entry of the metadata file's credential_configurations_supported, with our member issuance.",
  examples: [{ format: 'dc+sd-jwt', vct: 'student-card-v1', issuance: { revocable: true } }],
});

const shownType = z
  .looseObject({
    id: z.string(),
    source: z.enum(['file', 'api']).describe('Only a type that was made by the API can be changed by it.'),
    format: z.string().optional(),
    issuance: anyObject.optional(),
    warnings: warningList.optional(),
  })
  .meta({ id: 'CredentialType', description: 'A credential configuration, with its id and source.' });
type ShownType = z.output<typeof shownType>;

const showFileType = ([id, { issuance, ...published }]: [string, ConfigurationInFile]): ShownType => ({
  ...published,
  id,
  source: 'file',
  issuance: issuance && { ...issuance, schema: issuance.schema?.source },
});

const showApiType = ({ _id, loaded }: TypeByApi): ShownType => ({
  ...loaded.configuration,
  id: _id,
  source: 'api',
  warnings: loaded.type
    ? new Warnings(loaded.warnings).forAnswer()
    : [`it cannot be issued: ${loaded.fault}`],
});

/** Newest first, and those of the file last. */
async function showAll(types: CredentialTypes): Promise<ShownType[]> {
  await types.refresh();
  return [
    ...types.byApi
      .filter(({ deletedAt }) => !deletedAt)
      .map(showApiType)
      .reverse(),
    ...Object.entries(types.inFile).map(showFileType),
  ];
}

function changeableId({ types }: Issuer, { req }: Exchange): string {
  const id = String(req.params.id);
  if (!Object.hasOwn(types.inFile, id)) return id;
  throw new ApiError(409, 'conflict', `the type ${quote(id)} is in METADATA_CONFIG_FILE; change it there`);
}

export const listCredentialTypes = route(
  {
    id: 'listCredentialTypes',
    method: 'get',
    path: TYPES,
    summary: 'List the credential types',
    query: PAGING,
    answers: { 200: pageOf(shownType) },
  },
  async ({ types }: Issuer, { query, answer }) => answer(200, pageFrom(await query(), await showAll(types))),
);

export const getCredentialType = route(
  {
    id: 'getCredentialType',
    method: 'get',
    ...ONE_TYPE,
    summary: 'Read a credential type',
    answers: { 200: { description: 'The type', body: shownType } },
  },
  async ({ types }: Issuer, { req, answer }) => {
    const shown = (await showAll(types)).find(({ id }) => id === req.params.id);
    if (!shown) throw notFound('credential type', String(req.params.id));
    return answer(200, shown);
  },
);

export const putCredentialType = route(
  {
    id: 'putCredentialType',
    method: 'put',
    ...ONE_TYPE,
    summary: 'Make or replace a credential type. Open offers keep it as it was',
    body: newType,
    answers: {
      200: { description: 'Replaced', body: shownType },
      201: { description: 'Made', body: shownType },
    },
  },
  async (issuer: Issuer, call) => {
    const id = changeableId(issuer, call);
    if (!/^[^\p{C}\s]{1,200}$/u.test(id))
      throw invalidRequest('id: must have up to 200 characters, with no space or control character');
    // So that what was read can be sent back.
    const { id: _id, source: _source, warnings: _warnings, ...configuration } = await call.body();
    const { isNew, warnings } = await storeType(issuer, id, configuration);
    return call.answer(isNew ? 201 : 200, { ...configuration, id, source: 'api', warnings });
  },
);

export const deleteCredentialType = route(
  {
    id: 'deleteCredentialType',
    method: 'delete',
    ...ONE_TYPE,
    summary: 'Stop offering a type. Its open offers and its credentials go on working',
    answers: { 204: { description: 'Deleted' } },
  },
  async (issuer: Issuer, call) => {
    const id = changeableId(issuer, call);
    const { matchedCount } = await issuer.types.store.types.updateOne(
      { _id: id, deletedAt: { $exists: false } },
      { $set: { deletedAt: new Date() } },
    );
    if (matchedCount === 0) throw notFound('credential type', id);
    await issuer.types.refresh();
    return call.answer(204);
  },
);
