#include "ground/record/audit_writer.h"

#include "core/base/memory.h"

enum { TEXT_BYTES = 500 };

struct audit_write {
    struct store_work work;
    struct audit_entry entry;
    char texts[5][TEXT_BYTES];
};

static bool store_entry(struct store_work *work, struct db *db, struct error *err)
{
    return audit_store(db, &((struct audit_write *)work)->entry, err);
}

static const char *copy(char *target, const char *text)
{
    audit_copy_text(target, TEXT_BYTES, text);
    return text ? target : NULL;
}

void audit_writer_add(struct store *store, const struct audit_entry *entry)
{
    if (store_is_full(store)) {
        audit_add(NULL, entry);
        return;
    }
    struct audit_write *write = memory_new(1, sizeof *write);
    write->work = (struct store_work){ .run = store_entry };
    write->entry = (struct audit_entry){
        copy(write->texts[0], entry->actor),   copy(write->texts[1], entry->address),
        copy(write->texts[2], entry->action),  copy(write->texts[3], entry->detail),
        copy(write->texts[4], entry->refusal), entry->time_ms,
    };
    store_write(store, &write->work);
}
