export * from './inspection/inspect-deeplink';
export * from './inspection/inspect-token';
export type * from './inspection/inspection';
export * from './issuance/collect';
export * from './issuance/issuance-session';
export * from './issuance/read-offer';
export * from './presentation/read-request';
export * from './presentation/respond';
export * from './presentation/select';
