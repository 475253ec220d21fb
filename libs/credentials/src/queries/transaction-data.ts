// What the holder approves by presenting, such as a payment: OpenID4VP 1.0, sections 5.1 and B.3.3.
import { hash } from 'node:crypto';
import { decodeBase64urlJson, isStringArray, type JsonObject, quote } from '@svc-trust/encoding';
import { Refusal } from '../errors';
import type { Binding } from '../formats/format';

export const TRANSACTION_HASHES = ['sha-256', 'sha-384', 'sha-512'] as const;

interface Transaction {
  /** As it was sent, which is what is hashed. */
  encoded: string;
  credential_ids: string[];
  transaction_data_hashes_alg?: string[];
}

const decode = (encoded: string): Transaction => ({
  ...(decodeBase64urlJson(encoded, 'transaction_data') as Transaction),
  encoded,
});

const hashOf = ({ encoded }: Transaction, algorithm: string): string =>
  hash(algorithm.replace('-', ''), encoded, 'base64url');

const mismatch = (reason: string): Refusal => new Refusal('transaction_data_mismatch', reason);

/** Each transaction must be signed by one of the credentials that it names, and a credential must sign no other. */
export function checkTransactionData(
  sent: readonly string[],
  bindings: readonly (readonly [queryId: string, Binding])[],
): void {
  const transactions = sent.map(decode);
  const signed = new Set(bindings.flatMap(([id, binding]) => signedIn(binding, id, transactions)));
  const missing = transactions.findIndex((transaction) => !signed.has(transaction));
  if (missing < 0) return;
  const ids = quote(transactions[missing]?.credential_ids);
  throw mismatch(
    `transaction_data[${missing}] is not in the transaction_data_hashes of any of the credentials ${ids}`,
  );
}

function signedIn(
  { transactionData }: Binding,
  id: string,
  transactions: readonly Transaction[],
): Transaction[] {
  const { hashes = [], algorithm: given } = transactionData ?? {};
  const what = `credential ${quote(id)}: its key binding JWT`;
  if (!isStringArray(hashes))
    throw mismatch(`${what} has transaction_data_hashes that are no array of strings`);
  const algorithm = TRANSACTION_HASHES.find((name) => name === (given ?? 'sha-256'));
  const own = transactions
    .filter(({ credential_ids: ids }) => ids.includes(id))
    .map((transaction) => ({ transaction, digest: algorithm && hashOf(transaction, algorithm) }));
  return hashes.flatMap((signedHash) => {
    const found = own.filter(({ digest }) => digest === signedHash).map(({ transaction }) => transaction);
    const listed = found[0]?.transaction_data_hashes_alg;
    if (
      !algorithm ||
      (found.length > 0 && (listed ? !listed.some((name) => name === given) : algorithm !== 'sha-256'))
    )
      throw mismatch(
        `${what} has the transaction_data_hashes_alg ${quote(given)}, which the request does not allow`,
      );
    if (found.length > 0) return found;
    throw mismatch(
      `${what} has the hash ${quote(signedHash)}, which is of none of its transaction_data, as encoded in the request`,
    );
  });
}

/** For a wallet: the claims by which its key binding JWT approves the transactions that name this query. */
export function transactionClaims(sent: readonly string[], queryId: string): JsonObject {
  const own = sent.map(decode).filter(({ credential_ids: ids }) => ids.includes(queryId));
  if (own.length === 0) return {};
  const algorithm = sharedTransactionHash(own) ?? 'sha-256';
  return {
    transaction_data_hashes: own.map((transaction) => hashOf(transaction, algorithm)),
    transaction_data_hashes_alg: algorithm,
  };
}

/** A key binding JWT has one algorithm for all its hashes. */
export function sharedTransactionHash(
  transactions: readonly Pick<Transaction, 'transaction_data_hashes_alg'>[],
): string | undefined {
  return TRANSACTION_HASHES.find((name) =>
    transactions.every(({ transaction_data_hashes_alg: listed = ['sha-256'] }) => listed.includes(name)),
  );
}
