// Stands in for a business system: it knows the demo accounts, and answers the issuer's claims callback for them.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { type ClaimsRequest, verifyClaimsRequest } from '@svc-trust/client';
import type { JsonObject } from '@svc-trust/encoding';
import { type Account, ACCOUNTS } from './accounts';

function claimsFor(type: string, { name, birthdate }: Account): JsonObject {
  const [given_name, family_name] = name.split(' ');
  if (type === 'demo-pid') return { given_name, family_name, birthdate };
  if (type !== 'demo-age') return { given_name, family_name, birth_date: birthdate };
  const comesOfAge = new Date(birthdate);
  comesOfAge.setUTCFullYear(comesOfAge.getUTCFullYear() + 18);
  return { age_over_18: comesOfAge <= new Date() };
}

export async function answerClaimsCallback(
  req: IncomingMessage,
  res: ServerResponse,
  secret: string,
): Promise<void> {
  let request: ClaimsRequest;
  try {
    request = verifyClaimsRequest(await text(req), req.headers, secret);
  } catch {
    res.writeHead(401).end();
    return;
  }
  const account = ACCOUNTS.get(request.id_token_claims?.sub ?? '');
  if (!account) res.writeHead(403).end();
  else {
    res.setHeader('content-type', 'application/json');
    res.end(JSON.stringify({ credential_subject_data: claimsFor(request.type, account) }));
  }
}
