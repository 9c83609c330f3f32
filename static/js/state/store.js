/** Holds one immutable value. Listeners get the new one and the one before. */
export function store(initial) {
  const listeners = [];
  return {
    now: initial,
    set(changes) {
      const before = this.now;
      this.now = { ...before, ...changes };
      for (const listener of listeners) listener(this.now, before);
    },
    /** With `fields`, only when one of them has changed. */
    watch(listener, ...fields) {
      const concerns = (now, before) => !fields.length || fields.some((field) => now[field] !== before[field]);
      listeners.push((now, before) => concerns(now, before) && listener(now, before));
    },
  };
}
