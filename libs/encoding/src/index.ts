export * from './base64url';
export * from './cbor';
export * from './cbor-fields';
export * from './errors';
export * from './json';
export * from './text';
