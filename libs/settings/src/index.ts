export * from './common';
export * from './files';
export * from './hosts';
export * from './load';
export * as parse from './parsers';
export { fillPlaceholders } from './placeholders';
export * from './setting';
export * from './swiyu-settings';
