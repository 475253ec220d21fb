export * from './doctor';
export * from './provider';
