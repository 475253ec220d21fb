export * from './didtoolbox/program';
export * from './svc-trust/program';
