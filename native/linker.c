/* Finds the real dlsym and dlvsym. The shim hides both, so it reads the modules' symbol tables itself. */
#include "routes.h"

static const char *const names[] = {[DLSYM] = "dlsym", [DLVSYM] = "dlvsym"};

EARLY struct link_map *module_at(const void *address) {
  Dl_info info;
  struct link_map *module;
  return dladdr1(address, &info, (void **)&module, RTLD_DL_LINKMAP) ? module : NULL;
}

EARLY static const void *table_of(const struct link_map *module, ElfW(Sxword) tag) {
  for (const ElfW(Dyn) *each = module->l_ld; each && each->d_tag != DT_NULL; each++)
    if (each->d_tag == tag) /* a read-only dynamic section is not relocated */
      return (const void *)(each->d_un.d_ptr + (each->d_un.d_ptr < module->l_addr ? module->l_addr : 0));
  return NULL;
}

/* Sanitizers intercept strcmp. */
EARLY static bool same_text(const char *one, const char *other) {
  while (*one && *one == *other) one++, other++;
  return *one == *other;
}

EARLY static lookup_function *defined_in(const struct link_map *module, const char *name) {
  const struct {
    uint32_t buckets, first_symbol, filter_words, shift;
    ElfW(Addr) filter[];
  } *table = table_of(module, DT_GNU_HASH);
  const ElfW(Sym) *symbols = table_of(module, DT_SYMTAB);
  const char *strings = table_of(module, DT_STRTAB);
  if (!table || !table->buckets) return NULL;
  uint32_t hash = 5381;
  for (const char *each = name; *each; each++) hash = hash * 33 + (uint8_t)*each;
  const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_words), *chains = buckets + table->buckets;
  for (uint32_t i = buckets[hash % table->buckets]; i; i = chains[i - table->first_symbol] & 1 ? 0 : i + 1)
    if (symbols[i].st_shndx != SHN_UNDEF && same_text(name, strings + symbols[i].st_name))
      return (lookup_function *)(module->l_addr + symbols[i].st_value);
  return NULL;
}

EARLY static const struct link_map *libc(void) { return module_at((const void *)dladdr1); }

EARLY lookup_function *lookup_of_libc(enum lookup which) {
  static lookup_function *found[2];
  if (!PEEK(found[which])) POKE(found[which], defined_in(libc(), names[which]));
  return PEEK(found[which]);
}

/* Another preloaded library may hook it too. */
EARLY lookup_function *lookup_after_shim(enum lookup which) {
  static lookup_function *found[2];
  lookup_function *next = PEEK(found[which]);
  if (next) return next;
  for (const struct link_map *each = module_at(found)->l_next; each && !next; each = each->l_next)
    next = defined_in(each, names[which]);
  POKE(found[which], next ? next : lookup_of_libc(which));
  return PEEK(found[which]);
}
