export * from './common';
export * from './hosts';
export * from './load';
export * as parse from './parsers';
export * from './setting';
