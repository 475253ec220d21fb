// This is `svc-trust/browser`.
export * from './digital-credentials';
export * from './show-verification';
