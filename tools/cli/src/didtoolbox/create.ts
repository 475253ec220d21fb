import { ASSERTION_KEY_NAME, AUTHENTICATION_KEY_NAME } from '@svc-trust/client';
import { createKeySigner, encodeEd25519Multikey } from '@svc-trust/crypto';
import { createLog, type MethodVersion, TDW, WEBVH } from '@svc-trust/did';
import { FormatError } from '@svc-trust/encoding';
import { SWISS_PROFILE_VERSIONS } from '@svc-trust/trust';
import { note } from '../terminal';
import {
  type KeyOptions,
  NewKeys,
  readKeyHashes,
  readUpdateKeys,
  readUpdateSigner,
  UPDATE_KEY_NAME,
} from './key-files';

interface CreateOptions extends KeyOptions {
  identifierRegistryUrl: string;
  methodVersion: MethodVersion;
  profile?: 'swiss';
  signingKeyFile?: string;
}

export async function create(options: CreateOptions): Promise<string> {
  const { methodVersion: method, signingKeyFile, profile } = options;
  if (profile && method !== WEBVH) throw new FormatError(`--profile ${profile} needs the method ${WEBVH}`);
  const newKeys = new NewKeys();
  const signer = signingKeyFile
    ? readUpdateSigner(signingKeyFile)
    : createKeySigner(newKeys.generate(UPDATE_KEY_NAME, 'EdDSA'));
  const updateKeys = [
    ...new Set([encodeEd25519Multikey(signer.publicKey), ...readUpdateKeys(options.verifyingKeyFiles)]),
  ];
  const nextKeyHashes = readKeyHashes(options.verifyingKeyFilesNext);
  const prerotation = nextKeyHashes.length > 0 && {
    ...(method === TDW && { prerotation: true }),
    nextKeyHashes,
  };

  const { did, line } = await createLog({
    url: options.identifierRegistryUrl,
    method,
    keys: {
      authentication: newKeys.named(options.auth ?? [AUTHENTICATION_KEY_NAME]),
      assertionMethod: newKeys.named(options.assert ?? [ASSERTION_KEY_NAME]),
    },
    signer,
    parameters: { updateKeys, ...prerotation },
    heading: profile && { profile_version: SWISS_PROFILE_VERSIONS.anchor },
    now: new Date(),
  });
  newKeys.save(options.forceOverwrite);
  note(`DID: ${did}`);
  return line;
}
