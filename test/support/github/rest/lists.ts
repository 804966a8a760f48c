const SORT_KEYS = {
  created: (item) => Date.parse(item.created_at),
  updated: (item) => Date.parse(item.updated_at),
};

/** Applies `since`, `sort` and `direction` to views. */
export function arrange(views, { query, violate }, defaultDirection) {
  const { since, sort = "created", direction = defaultDirection } = query;
  if (!SORT_KEYS[sort]) violate(`the fake does not implement ?sort=${sort}`);
  const key = SORT_KEYS[sort] ?? SORT_KEYS.created;
  const ascending = views
    .filter((view) => !since || Date.parse(view.updated_at) >= Date.parse(since))
    .sort((one, other) => key(one) - key(other));
  return direction === "asc" ? ascending : ascending.reverse();
}

export function hasState(issue, state = "open") {
  return state === "all" || issue.state === state;
}

/** An absent filter matches everything. */
export function matches(filter, ...values) {
  return filter === undefined || values.includes(filter);
}
