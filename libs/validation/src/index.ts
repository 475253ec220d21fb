export * from './json-schema';
export * from './nearest';
export * from './schemas';
export * from './validate';
export * from './warnings';
