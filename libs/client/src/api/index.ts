// This is `svc-trust/client`. Nothing in this folder may import from outside it, or its types would not ship.
export * from './clients';
export type {
  CallOptions,
  ClientOptions,
  HttpAnswer,
  HttpRequest,
  OAuthClient,
  Publication,
  Transport,
} from './connection';
export * from './errors';
export type * from './generated/types';
export * from './pages';
export * from './queries';
export * from './retry';
export * from './verify-webhook';
