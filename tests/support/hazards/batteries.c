#include "tests/support/hazards/batteries.h"

#include "core/base/memory.h"
#include "core/base/random.h"

enum { STREAM = 0xBA77E2 };

static double between(struct random *random, double least, double most)
{
    return least + (most - least) * random_fraction(random);
}

static struct pack_model_config choose_pack(struct random *random)
{
    static const int cell_counts[] = { 3, 4, 4, 5, 6, 6, 6, 7, 8, 10, 12 };
    int cell_count = cell_counts[random_below(random, COUNT_OF(cell_counts))];
    const struct pack pack = { cell_count, random_below(random, PACK_CHEMISTRY_COUNT) };
    bool is_li_ion = pack.chemistry == PACK_LI_ION;

    return (struct pack_model_config){
        pack,
        .sag_v = is_li_ion ? between(random, 0.2, 0.35) : between(random, 0.1, 0.2),
        .voltage_error = between(random, -PACK_MONITOR_ERROR, PACK_MONITOR_ERROR),
    };
}

/* docs/safety.md lists the faults that no gauge can see in time, which are left out here: a pack
 * that is nearly full, and a faulty sensor on an aircraft that
 * also flies for less than its endurance. */
static void choose_faults(struct random *random, bool is_heavy, struct pack_model_config *battery)
{
    if (random_below(random, 5) == 0) {
        battery->used = between(random, 0.28, 0.9);
        battery->used_spares = random_below(random, 3) == 0 ? 6 : 0;
    }
    if (random_below(random, 4) == 0 && !is_heavy) {
        battery->missed_current = random_below(random, 2) ? 1 : between(random, 0.1, 0.7);
    }
}

struct pack_model_config batteries_choose(uint64_t seed, size_t index, bool is_heavy)
{
    struct random random = random_seeded(seed ^ (uint64_t)(STREAM + index) << 32);
    struct pack_model_config battery = choose_pack(&random);

    choose_faults(&random, is_heavy, &battery);
    return battery;
}
