export * from './api';
export * from './direct-access';
export * from './onboard';
export * from './role-settings';
export * from './send';
