/** Each route's request and answer, read from the types that the OpenAPI document generates. */

import type { paths } from "./openapi.js";

type Method = "get" | "put" | "post" | "patch" | "delete";

/** Such as `"POST /v1/calls/{call_id}/turns"`. One that the service lacks does not compile. */
export type Route = {
  [P in keyof paths]: {
    [M in Method]: paths[P][M] extends object ? `${Uppercase<M>} ${P}` : never;
  }[Method];
}[keyof paths];

type Operation<R extends Route> = R extends `${infer M} ${infer P extends keyof paths}`
  ? paths[P][Lowercase<M> & Method]
  : never;

interface Json<T> {
  content: { "application/json": T };
}

type Moment = `${string}_at` | "since" | "until";

/** Where the service takes a time as text, a `Date` will do too. */
type WithDates<T> = T extends readonly (infer Item)[]
  ? readonly WithDates<Item>[]
  : T extends object
    ? { [K in keyof T]: K extends Moment ? T[K] | Date : WithDates<T[K]> }
    : T;

export type Body<R extends Route> =
  Operation<R> extends { requestBody?: Json<infer T> } ? WithDates<NonNullable<T>> : never;

export type Query<R extends Route> =
  Operation<R> extends { parameters: { query?: infer T } } ? WithDates<NonNullable<T>> : never;

export type Path<R extends Route> =
  Operation<R> extends { parameters: { path: infer T } } ? T : never;

export type Answer<R extends Route> =
  Operation<R> extends { responses: { 200: Json<infer T> } | { 202: Json<infer T> } } ? T : never;
