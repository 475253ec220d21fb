// Business systems and wallets that never pause, some of them dishonest, and the ledger of what they were told.
import { ApiRefusal, ApiUnreachable, bodyOf, send } from '@svc-trust/client';
import { createKeySigner, generatePrivateKey } from '@svc-trust/crypto';
import { DidResolutionError } from '@svc-trust/did';
import { offerCredential } from '@svc-trust/stack';
import { dcql, orderOf, refreshed, sleep, statusOf } from '@svc-trust/testing';
import {
  authorize,
  demoSignIn,
  hold,
  IssuanceSession,
  OAuthClient,
  present,
  readIssuer,
  readOffer,
  readRequest,
} from '@svc-trust/wallet';

export const WORK = ['issue', 'verify', 'revoke', 'renew', 'vouch', 'browse'];

// After five minutes a proof is refused for its age, which would say nothing about its nonce.
const MAX_REPLAY_AGE_MS = 180_000;

const SIGN_IN_OUTAGE =
  /^fetch failed|^terminated|^the sign-in (answered 503|ended with "temporarily_unavailable")/;

export class Traffic {
  /** Each of these has an entry for each answer that promised something. */
  ledger = {
    offers: [],
    /** The code of each token, and the nonce of each credential. */
    codes: [],
    nonces: [],
    /** With `revoked: true` once that is answered, and `published: true` if the answer was 200. */
    credentials: [],
    /** With `verdicts`, the answers that decided it, and whether the credential's revocation had been published. */
    verifications: [],
    statements: [],
    /** The status entries of mdocs that came by a sign-in or a renewal, with `revoked` as above. */
    renewable: [],
    refreshTokens: [],
    /** Answers that no fault excuses. */
    unexpected: [],
  };
  /** Rounds that went through without a failure, by kind of work. */
  completed = Object.fromEntries(WORK.map((work) => [work, 0]));
  failures = 0;
  #spent = [];
  #running = true;
  #turn = 0;

  constructor(ecosystem, statusList, { portalUrl, issuerUrl }) {
    Object.assign(this, { ecosystem, statusList, portalUrl, issuerUrl, ...ecosystem.apis });
    this.workers = ['verify', ...WORK].map((work) => this.#repeat(work));
  }

  async stop() {
    this.#running = false;
    await Promise.all(this.workers);
  }

  async #repeat(work) {
    for (; this.#running; await sleep(200)) {
      try {
        if ((await this[work]()) !== false) this.completed[work]++;
      } catch (error) {
        this.failures++;
        this.#judge(error);
      }
    }
  }

  /** A fault may cut a connection, cause 503, or void a nonce. */
  #judge(error, ...codes) {
    const isExcused =
      error instanceof ApiUnreachable ||
      SIGN_IN_OUTAGE.test(error.message) ||
      (error instanceof DidResolutionError && error.reason === 'unreachable') ||
      (error instanceof ApiRefusal &&
        (error.retryAfterSeconds > 0 || ['invalid_nonce', 'use_dpop_nonce', ...codes].includes(error.code)));
    if (!isExcused) this.ledger.unexpected.push(error.stack);
  }

  /** Sends things that exclude each other at the same time. Returns the outcomes of those that were let through. */
  async #race(attempts, ...codes) {
    const outcomes = await Promise.allSettled(attempts.map((attempt) => attempt()));
    for (const { reason } of outcomes) if (reason) this.#judge(reason, ...codes);
    return outcomes.filter(({ status }) => status === 'fulfilled').map(({ value }) => value);
  }

  async #redeem(offer) {
    const session = await IssuanceSession.start(offer, { dpop: false });
    this.ledger.codes.push(offer.code);
    return session;
  }

  async #collect({ id, session }, { key, proof }) {
    const order = { credential_configuration_id: 'demo-id', proofs: { jwt: [proof] } };
    const { credentials } = await session.request(session.offer.metadata.credential_endpoint, order);
    this.ledger.nonces.push(proof);
    this.ledger.credentials.push({ id, held: hold(credentials[0].credential, [key]) });
    this.#spent.push({ offer: session.offer, key, proof, at: Date.now() });
  }

  async #open() {
    const { management_id: id, offer_deeplink: deeplink } = await offerCredential(
      this.ecosystem,
      this.statusList,
    );
    this.ledger.offers.push(id);
    const offer = await readOffer(deeplink);
    const [session] = await this.#race(
      [() => this.#redeem(offer), () => this.#redeem(offer)],
      'invalid_grant',
    );
    return session && { id, session };
  }

  /** Two offers compete for one nonce. A code and a nonce from before some fault are tried again too. */
  async issue() {
    const [one, other] = [await this.#open(), await this.#open()];
    if (!one || !other) return false;
    this.#spent = this.#spent.filter(({ at }) => at > Date.now() - MAX_REPLAY_AGE_MS);
    const old = this.#spent[this.#turn++ % this.#spent.length];
    if (old)
      await this.#race([() => this.#redeem(old.offer), () => this.#collect(one, old)], 'invalid_grant');
    const key = generatePrivateKey('ES256');
    const [proof] = await one.session.proveKeys([createKeySigner(key)]);
    return (
      (await this.#race([one, other].map((opened) => () => this.#collect(opened, { key, proof })))).length > 0
    );
  }

  /** Presents one of the latest credentials, twice at once. */
  async verify() {
    const credential = this.ledger.credentials.at(-1 - (this.#turn++ % 4));
    if (!credential) return false;
    const { id, verification_deeplink: deeplink } = await this.verifier.createVerification({
      trust_anchors: [this.ecosystem.anchor],
      jwt_secured_authorization_request: true,
      dcql_query: dcql(),
    });
    const entry = { id, credential, verdicts: [] };
    this.ledger.verifications.push(entry);
    const request = await readRequest(deeplink, this.ecosystem);
    entry.afterRevocation = credential.published === true;
    const submit = () =>
      present(request, [credential.held]).then(
        () => entry.verdicts.push(null),
        (error) => {
          if (error.status !== 400 || error.code === 'verification_process_closed') throw error;
          entry.verdicts.push(error.code);
        },
      );
    await this.#race([submit, submit], 'verification_process_closed');
    return entry.verdicts.some((code) => code === null || code === 'credential_revoked');
  }

  async revoke() {
    const credential = this.ledger.credentials.at(-2);
    if (!credential || credential.revoked) return false;
    credential.revocationAsked = true;
    const { published } = await this.ecosystem.apis.issuer.changeStatus(credential.id, {
      credentialStatus: 'REVOKED',
    });
    Object.assign(credential, { revoked: true, published });
    return published;
  }

  /** A code from a sign-in is sent twice at once. */
  async #raceForCode(offer) {
    const client = new OAuthClient(offer.server, { dpop: false });
    const form = await authorize(offer, client, demoSignIn('partner'));
    const redeem = () =>
      client.postForm(offer.server.token_endpoint, form).then(() => this.ledger.codes.push(form.code));
    await this.#race([redeem, redeem], 'invalid_grant');
  }

  /** A person signs in for a batch of mdocs. Its refresh token is sent twice at once, and the renewal races a revocation. */
  async renew() {
    await sleep(500);
    const offer = await readIssuer(this.issuerUrl, ['demo-age']);
    if (this.#turn++ % 3 === 0) await this.#raceForCode(offer);
    const { management_id: id, offer_deeplink: deeplink } = await this.ecosystem.apis.issuer.createOffer({
      metadata_credential_supported_id: ['demo-age'],
      credential_subject_data: { age_over_18: true },
      holder_subject: 'partner',
    });
    const session = await IssuanceSession.start(await readOffer(deeplink), { signIn: demoSignIn('partner') });
    const record = { entries: [] };
    this.ledger.renewable.push(record);
    const collect = async (order) => record.entries.push(...(await order.send()).map(statusOf));
    await collect(await orderOf(session, 'demo-age', 2));
    const refresh = async () => {
      const next = await refreshed(session);
      this.ledger.refreshTokens.push(session.refreshToken);
      return next;
    };
    const [next] = await this.#race([refresh, refresh], 'invalid_grant');
    if (!next) return false;
    const order = await orderOf(next, 'demo-age', 2);
    const revoke = async () => {
      await sleep(10 * (this.#turn % 8));
      await this.ecosystem.apis.issuer.changeStatus(id, { credentialStatus: 'REVOKED' });
      record.revoked = true;
    };
    await this.#race([() => collect(order), revoke], 'credential_request_denied');
    return record.revoked === true;
  }

  async vouch() {
    const subject = `urn:example:${this.#turn++}`;
    const { id, statement } = await this.trustList.createStatement({
      type: 'TrustStatementVerificationV1',
      subject,
      claims: { canVerify: 'a' },
    });
    const entry = { id, statement };
    this.ledger.statements.push(entry);
    await this.trustList.revokeStatement(id);
    entry.revoked = true;
    await sleep(500);
  }

  async browse() {
    await bodyOf(await send(`${this.portalUrl}/directory`));
    await sleep(300);
  }
}
