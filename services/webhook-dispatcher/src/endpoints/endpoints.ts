import { type Encrypted, sha256 } from '@svc-trust/crypto';
import type { Fetch } from '@svc-trust/did';
import type { WebhookEvent } from '@svc-trust/events';
import { notFound, type OutboundPolicy, trustedPolicy, webhookPolicy } from '@svc-trust/http';
import type { ServiceContext } from '@svc-trust/service';
import { type EncryptedField, openCollection, type StoredDocument } from '@svc-trust/stores';
import type { Collection, Db } from 'mongodb';
import type { Config } from '../config';

type Context = Pick<ServiceContext<Config>, 'settings' | 'cipher' | 'outbound' | 'repeat'>;

/** The id of the endpoint that WEBHOOK_CALLBACK_URI stands for. */
export const SETTINGS_ENDPOINT = 'settings';

const CONFIRM_EVERY_MS = 60_000;
const FORGET_AFTER_MS = 600_000;

const placeOf = (id: string): string => `webhook endpoint ${id}`;
export const ENCRYPTED_ADDRESS: EncryptedField = {
  collection: 'webhook_endpoints',
  path: 'address',
  placeOf,
};

export interface Address {
  url: string;
  secret: string;
  /** After a rotation, deliveries are signed with the former secret too, until then. */
  former?: { secret: string; until: string };
}

export interface Endpoint extends StoredDocument {
  /** The settings' endpoint has none: its URL and secret stay in the settings. */
  address?: Encrypted<Address>;
  callbackUriHash?: string;
  /** When a replica last had the settings' endpoint in its settings. */
  configuredAt?: Date;
  /** Null for DEFAULT_EVENT_TYPES. */
  eventTypes: WebhookEvent['type'][] | null;
  enabled: boolean;
  createdAt: Date;
}

/** All that one attempt needs. */
export interface Target {
  url: string;
  secrets: string[];
  headers: Record<string, string>;
  fetch: Fetch;
}

export class Endpoints {
  readonly policy: OutboundPolicy;

  private constructor(
    readonly collection: Collection<Endpoint>,
    private readonly context: Context,
  ) {
    this.policy = webhookPolicy(
      context.settings.WEBHOOK_ALLOWED_HOSTS ?? [],
      context.settings.ALLOW_INSECURE_LOOPBACK,
    );
  }

  static async open(db: Db, context: Context): Promise<Endpoints> {
    const indexes = [{ key: { createdAt: -1, _id: 1 } }];
    const endpoints = new Endpoints(await openCollection(db, ENCRYPTED_ADDRESS.collection, indexes), context);
    await endpoints.adoptSettings();
    context.repeat("keeping the settings' endpoint", CONFIRM_EVERY_MS, () => endpoints.confirmSettings());
    return endpoints;
  }

  async get(_id: string): Promise<Endpoint> {
    const endpoint = await this.collection.findOne({ _id });
    if (!endpoint) throw notFound('webhook endpoint', _id);
    return endpoint;
  }

  /** For a 410. Says whether it did: a replica with an earlier WEBHOOK_CALLBACK_URI must not disable the new one. */
  async disable({ _id }: Endpoint, { url }: Target): Promise<boolean> {
    const sameUrl = _id === SETTINGS_ENDPOINT && { callbackUriHash: sha256(url) };
    const { matchedCount } = await this.collection.updateOne(
      { _id, ...sameUrl },
      { $set: { enabled: false } },
    );
    return matchedCount === 1;
  }

  encrypt(id: string, address: Address): Encrypted<Address> {
    return this.context.cipher.encrypt(address, placeOf(id));
  }

  addressOf({ _id, address }: Endpoint): Address | undefined {
    return address && this.context.cipher.decrypt(address, placeOf(_id));
  }

  /** Undefined for the settings' endpoint on a replica that has no WEBHOOK_CALLBACK_URI. */
  targetOf(endpoint: Endpoint): Target | undefined {
    const { settings, outbound } = this.context;
    const address = this.addressOf(endpoint);
    if (address) {
      const { url, secret, former } = address;
      const secrets = former && new Date(former.until) > new Date() ? [secret, former.secret] : [secret];
      return { url, secrets, headers: {}, fetch: outbound.fetchUnder(this.policy) };
    }
    const {
      WEBHOOK_CALLBACK_URI: url,
      WEBHOOK_SECRET: secrets,
      WEBHOOK_API_KEY_HEADER: name,
      WEBHOOK_API_KEY_VALUE: value,
    } = settings;
    if (!url || !secrets) return undefined;
    return {
      url,
      secrets,
      headers: name && value ? { [name]: value } : {},
      fetch: outbound.fetchUnder(trustedPolicy),
    };
  }

  /** A 410 keeps the settings' endpoint disabled across restarts, until its URL changes. */
  private async adoptSettings(): Promise<void> {
    await this.confirmSettings();
    const url = this.context.settings.WEBHOOK_CALLBACK_URI;
    if (!url) return;
    const callbackUriHash = sha256(url);
    await this.collection.updateOne(
      { _id: SETTINGS_ENDPOINT, callbackUriHash: { $ne: callbackUriHash } },
      { $set: { callbackUriHash, enabled: true } },
    );
  }

  /** During a rollout some replicas lack the setting, so the endpoint goes only when none has had it for a while. */
  private async confirmSettings(): Promise<void> {
    const [_id, now] = [SETTINGS_ENDPOINT, new Date()];
    if (this.context.settings.WEBHOOK_CALLBACK_URI) {
      const $setOnInsert = { formatVersion: 1, eventTypes: null, enabled: true, createdAt: now } as const;
      await this.collection.updateOne(
        { _id },
        { $set: { configuredAt: now }, $setOnInsert },
        { upsert: true },
      );
    } else {
      await this.collection.deleteOne({
        _id,
        configuredAt: { $lt: new Date(now.getTime() - FORGET_AFTER_MS) },
      });
    }
  }
}
