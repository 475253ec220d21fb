export * from './authority';
export * from './pki-folder';
