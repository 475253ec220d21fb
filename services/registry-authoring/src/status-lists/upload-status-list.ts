import {
  MAX_STATUS_LIST_TOKEN_BYTES,
  readStatusListToken,
  STATUS_LIST_MEDIA_TYPE,
  type StatusListToken,
} from '@svc-trust/credentials';
import { showEpoch } from '@svc-trust/crypto';
import { DidDocument, didOfKid } from '@svc-trust/did';
import { FormatError, quote } from '@svc-trust/encoding';
import { ApiError, invalidRequest } from '@svc-trust/http';
import type { MemoryBudget } from '@svc-trust/stores';
import { SWISS_PROFILE_VERSIONS } from '@svc-trust/trust';
import { type Upload, type VerifiedUpload } from '../entries/upload';
import { logStateOf } from '../identifiers/store';
import type { Registry } from '../registry';
import { type StatusListEntry, statusListUrl } from './store';

export function statusListUpload(registry: Registry, apiVersion: 1 | 2): Upload<StatusListEntry> {
  return {
    entries: registry.statusLists,
    field: 'file',
    action: 'status_list.uploaded',
    body: {
      mediaTypes: [STATUS_LIST_MEDIA_TYPE],
      maxBytes: MAX_STATUS_LIST_TOKEN_BYTES,
      what: 'the status list token',
    },
    verify: (text, entry, budget) =>
      verifyUpload(registry, text.trim(), entry, budget, apiVersion).catch((error: unknown) => {
        throw error instanceof FormatError
          ? invalidRequest(`the status list token is refused: ${error.message}`)
          : error;
      }),
  };
}

async function verifyUpload(
  registry: Registry,
  content: string,
  entry: StatusListEntry,
  budget: MemoryBudget,
  apiVersion: 1 | 2,
): Promise<VerifiedUpload<StatusListEntry>> {
  const token = readStatusListToken(content, statusListUrl(registry.settings.EXTERNAL_URL, entry._id));
  if (apiVersion === 2) checkSwissProfile(token);
  const did = await checkSignature(registry, token, entry, budget);
  token.list(registry.settings.MAX_INFLATED_STATUS_LIST_BYTES);
  const { iat } = token;
  if (iat > Date.now() / 1000 + registry.settings.CLOCK_SKEW_SEC) {
    throw new FormatError(`its iat ${iat} (${showEpoch(iat)}) is in the future; it counts seconds`);
  }
  // A replayed token must not undo a revocation.
  if (entry.iat !== undefined && iat < entry.iat) {
    throw new ApiError(
      409,
      'conflict',
      `the token's iat ${iat} is older than the stored token's, ${entry.iat}`,
    );
  }
  return { content, fields: { did, iat }, details: { did, iat } };
}

function checkSwissProfile({ profileVersion, exp }: StatusListToken): void {
  if (profileVersion !== SWISS_PROFILE_VERSIONS.vc)
    throw new FormatError(
      `its header has the profile_version ${quote(profileVersion)}, not "${SWISS_PROFILE_VERSIONS.vc}"`,
    );
  if (exp === undefined) throw new FormatError('it has no exp');
}

/** The key is read from this registry's own store, never fetched. Returns the DID that signed. */
async function checkSignature(
  { identifiers, logStates }: Registry,
  token: StatusListToken,
  entry: StatusListEntry,
  budget: MemoryBudget,
): Promise<string> {
  const { kid, iss } = token;
  const did = didOfKid(kid) ?? iss ?? entry.did;
  if (typeof kid !== 'string' || typeof did !== 'string') {
    throw new FormatError(`its kid must be <DID>#<key name>, not ${quote(kid)}`);
  }
  if (iss !== undefined && iss !== did)
    throw new FormatError(`its iss ${quote(iss)} is not the DID of its kid`);
  if (entry.did && entry.did !== did)
    throw new FormatError(`it is signed by ${quote(did)}, but the list belongs to ${entry.did}`);

  const identifier = await identifiers.collection.findOne(
    { did, partnerId: entry.partnerId },
    { projection: { _id: 1 } },
  );
  const stored = identifier && (await logStates(identifier._id, budget));
  const state = stored && logStateOf(stored);
  if (!state) throw new FormatError(`its signer ${quote(did)} is not a DID of this partner in this registry`);
  if (state.deactivated) throw new FormatError(`its signer ${did} is deactivated`);
  if (!token.isSignedBy(new DidDocument(did, state.document).key(kid, ['assertionMethod']))) {
    throw new FormatError(`its signature does not match the key ${quote(kid)}`);
  }
  return did;
}
