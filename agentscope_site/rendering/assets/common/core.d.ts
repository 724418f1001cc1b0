// What `core.js` provides, for `scripts/check-js`. Each folder declares what it adds by extending `AgentScopeGlobal`.
type Child = Node | string | number | false | null | undefined;
type Attributes = Record<string, unknown> | null;

interface AgentScopeGlobal {
  el<Tag extends keyof HTMLElementTagNameMap>(
    tag: Tag,
    attributes?: Attributes,
    ...children: (Child | Child[])[]
  ): HTMLElementTagNameMap[Tag];
  svg(tag: string, attributes?: Attributes, ...children: (Child | Child[])[]): SVGElement;
  unpack<Data>(base64: string): Promise<Data>;
  load<Data>(url: string): Promise<Data>;
  moment(iso: string): string;
  count(number: number, noun: string): string;
}

declare var AgentScope: AgentScopeGlobal;
