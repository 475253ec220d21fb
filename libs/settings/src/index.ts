export * from './common';
export * from './files';
export * from './hosts';
export * from './load';
export * as parse from './parsers';
export * from './setting';
