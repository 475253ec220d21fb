export * from './base64url';
export * from './errors';
export * from './json';
export * from './text';
