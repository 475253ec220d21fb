import { matchesHash } from '@svc-trust/crypto';
import { quote } from '@svc-trust/encoding';
import { ApiError, optionalQuery, pathId, readParameters } from '@svc-trust/http';
import type { Verification } from '@svc-trust/verifications';
import type { RequestHandler } from 'express';
import { query } from 'express-validator';
import type { Management } from '../management';
import { showVerification } from './show-verification';

const MAX_WAIT_SEC = 30;

const readOptions = [
  optionalQuery('include').equals('evidence').withMessage('must be "evidence"'),
  optionalQuery('wait')
    .isFloat({ min: 0, max: MAX_WAIT_SEC })
    .withMessage(`must be 0 to ${MAX_WAIT_SEC} seconds`)
    .toFloat(),
  // An empty code is a wrong code, so that a caller who passes on what a browser sent cannot skip the check.
  query('response_code').optional().isString().withMessage('must be given once'),
];

const notFound = (id: string): ApiError =>
  new ApiError(
    404,
    null,
    `The verification with the identifier ${quote(id)} was not found; it may have expired`,
  );

export function getVerification({ store, completions, settings }: Management): RequestHandler {
  return async (req, res) => {
    const options = await readParameters<{ include?: string; wait?: number; response_code?: string }>(
      req,
      readOptions,
    );
    const id = pathId(req);
    const read = (): Promise<Verification | undefined> =>
      store.find(id, { withEvidence: options.include === 'evidence' });
    let verification = await read();
    if (verification?.state === 'PENDING' && options.wait) {
      await completions.waitFor(id, options.wait * 1000, () => req.socket.destroyed);
      verification = await read();
    }
    if (!verification) throw notFound(id);
    res.json(showVerification(releaseTo(options.response_code, verification), settings));
  };
}

/** In the same-device flow, only the browser that the wallet returned to has the code, and gets the claims. */
function releaseTo(code: string | undefined, verification: Verification): Verification {
  const { request, responseCodeHash, walletResponse } = verification;
  if (code !== undefined) {
    if (responseCodeHash && matchesHash(code, responseCodeHash)) return verification;
    throw new ApiError(
      403,
      'invalid_response_code',
      'response_code: it is not the code that was given to the wallet',
    );
  }
  if (!request.redirectUri || !walletResponse) return verification;
  return {
    ...verification,
    walletResponse: { ...walletResponse, credential_subject_data: null },
    evidence: undefined,
  };
}

export function deleteVerification({ store }: Management): RequestHandler {
  return async (req, res) => {
    if (!(await store.erase(pathId(req)))) throw notFound(pathId(req));
    res.status(204).end();
  };
}
