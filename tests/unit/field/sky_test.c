/* Recorded skies, as loggers and spreadsheets save them. */
#include <stdio.h>

#include "core/base/memory.h"
#include "core/sky/table.h"
#include "tests/support/unit.h"

static const struct site_point POINTS[] = {
    { 1, "Torre", .place = { 37.0950, -2.3600 } },
    { 2, "Caseta", .place = { 37.0962, -2.3585 } },
    { 3, "Cañón", .place = { 37.0941, -2.3571 } },
};

struct played {
    struct sky sky;
    struct sky_table table;
    struct error err;
    bool is_read;
};

static struct played play(const char *text)
{
    const struct site site = { (struct site_point *)POINTS, .point_count = COUNT_OF(POINTS) };
    struct played played = { 0 };

    played.is_read =
        sky_table_read(&played.table, text, strlen(text), &site, &played.sky, &played.err);
    return played;
}

static void assert_value(const char *text, int id, double time_s, double expected)
{
    struct played played = play(text);

    if (!played.is_read) {
        fail_msg("%s: %s", text, played.err.message);
    }
    double value = sky_value(&played.sky, POINTS[id - 1].place, llround(1000 * time_s));
    sky_table_release(&played.table);
    if (fabs(value - expected) > 1e-9 * fabs(expected)) {
        fail_msg("%s: %.10g, and not %.10g", text, value, expected);
    }
}

static void assert_refused(const char *text, const char *reason)
{
    struct played played = play(text);

    assert_false(played.is_read);
    assert_contains(played.err.message, reason);
    sky_table_release(&played.table);
}

TEST(a_recording_is_interpolated_and_then_starts_again)
{
    const char *text = "t_s,Torre,2\n100,800,1\n110,600,2\n130,700,3\n";

    assert_value(text, 1, 0, 800);
    assert_value(text, 1, 2.5, 750);
    assert_value(text, 2, 20, 2.5);
    assert_value(text, 1, 30, 700);
    assert_value(text, 1, 35, 700);
    assert_value(text, 3, 0, 1); /* from the nearest column */
    assert_value("t,Torre\n0,5", 1, 99, 5);
}

TEST(headings_match_in_any_case)
{
    assert_value("t_s,torre\n0,812\n600,790\n", 1, 0, 812);
    assert_value("t_s,TORRE,CAÑÓN\n0,1,2\n", 3, 0, 2);
    assert_refused("t_s,Tower\n0,1\n", "the site has no point 'Tower'");
}

TEST(gaps_are_interpolated_however_they_are_written)
{
    static const char *const gaps[] = { "",     "NaN", "nan",   "NA",   "#N/A",
                                        "null", "-",   "-9999", "-7999" };
    char text[100];

    for (size_t i = 0; i < COUNT_OF(gaps); i++) {
        snprintf(text, sizeof text, "t_s,Torre,Caseta\n0,812,790\n10,%s,655\n40,640,650\n",
                 gaps[i]);
        assert_value(text, 1, 10, 769);
        assert_value(text, 2, 10, 655);
    }
    const char *ragged = "t,Torre,Caseta\n0,,1\n10,5,2\n20\n30,9\n40,,\n,,\n";
    assert_value(ragged, 1, 0, 5);
    assert_value(ragged, 1, 20, 7);
    assert_value(ragged, 1, 40, 9);
    assert_value(ragged, 2, 40, 2);
    assert_refused("t,Torre\n0,\n10,NaN\n", "all its values are missing");
    assert_refused("t,Torre\n0,5\n10,cloudy\n", "line 3: 'cloudy' in column 2 is not a number");
}

TEST(a_column_with_no_value_is_left_out_and_noted)
{
    struct played played = play("t,Torre,Caseta,Cañón,Mast\n0,1,,3,9\n10,2,NaN,,9\n20,4,,5,9\n");
    char *notes = json_to_text(played.table.notes);

    assert_int_equal(played.sky.column_count, 2);
    assert_false(sky_spot_at(&played.sky, POINTS[1].place).is_known);
    assert_true(sky_spot_at(&played.sky, POINTS[2].place).is_known);
    assert_near(sky_value(&played.sky, POINTS[0].place, 20000), 4, 0);
    assert_near(sky_value(&played.sky, POINTS[2].place, 10000), 4, 0);
    assert_contains(notes, "such as 'Mast'");
    assert_contains(notes, "such as column 3");
    assert_contains(notes, "interpolated: 1\"");
    free(notes);
    sky_table_release(&played.table);
}

TEST(the_other_cells_tell_thousands_from_decimals)
{
    assert_value("t,Torre\n0,\"1,012\"\n10,812\n", 1, 0, 1012);
    assert_value("t,Torre\n0,\"1,012\"\n10,81.5\n", 1, 0, 1012);
    assert_value("t,Torre\n0,\"1,012\"\n10,\"0,950\"\n", 1, 0, 1.012);
    assert_value("t,Torre\n0,\"1,012.5\"\n", 1, 0, 1012.5);
    assert_value("t,Torre\n0,\"1,012,500\"\n", 1, 0, 1012500);
    assert_value("t,Torre\n0,1.012\n10,812\n", 1, 0, 1.012);
    assert_value("t;Torre\n0;812,2\n", 1, 0, 812.2); /* and 2 is no heading */
    assert_value("t;Torre\n0;1,012\n", 1, 0, 1.012);
    assert_value("t;Torre\n0;1.012\n10;812\n", 1, 0, 1012);
    assert_value("t;Torre\n0;1.012\n10;0.95\n", 1, 0, 1.012);
    assert_value("t;Torre\n0;-1.012,5\n", 1, 0, -1012.5);
    assert_value("t;Torre\n0;1\u202f012,5\n", 1, 0, 1012.5);
    assert_value("t\tTorre\n0\t1'012\n", 1, 0, 1012);
    assert_value("t,Torre\n0,1.012e3\n", 1, 0, 1012);
    assert_value("t,Torre\n0,0.5\n\"1,200\",1.5\n", 1, 600, 1);
    assert_refused("t_s,Torre\n0,\"1,012\"\n600,\"1,012\"\n", "line 2: '1,012' could have either");
    assert_refused("t;Torre\n0;1,012\n1;0.5\n2;0,5\n", "could have either");
    assert_refused("t,Torre\n0,\"1,01,2\"\n", "is not a number");
}

TEST(times_may_be_clock_times)
{
    assert_value("time,Torre\n2025-06-21T23:59:55Z,0\n2025-06-22T02:00:05+02:00,10\n", 1, 4, 4);
    assert_value("time,Torre\n2025-06-21 12:00:00,0\n2025-06-21 12:00:10,10\n", 1, 4, 4);
    assert_value("time,Torre\n9:59:55,0\n10:00:05,10\n", 1, 4, 4);
    assert_value("time,Torre\n12:00,0\n12:01,60\n", 1, 4, 4);
    assert_value("time,Torre\n1750507200000,0\n1750507210000,10\n", 1, 4, 4);
    assert_value("\xEF\xBB\xBFTOA5,mast\r\nTIMESTAMP,Torre\r\nTS,W/m^2\r\n,Smp\r\n0,3\r\n", 1, 0,
                 3);
    assert_value("time,Torre\n6/7/2025 12:00:00,0\n6/7/2025 12:00:10,10\n", 1, 4, 4);
    assert_refused("time,Torre\n6/7/2025 12:00,5\n7/7/2025 13:00,5\n",
                   "line 3: '7/7/2025 13:00' is not");
    assert_value("Torre,t_s\n0,0\n5,10\n", 1, 4, 2);
    assert_value(",Time,Torre\n0,0,0\n1,10,5\n", 1, 4, 2); /* as pandas saves it */
    assert_refused("t,Torre\n0;1\n1;2\n2;3\n", "line 4: '2;3' is not a number");
    assert_refused("t,Torre\n10,1\n10,2\n", "line 3: '10' is not later");
    assert_refused("t,Torre\n", "no rows");
}

TEST(a_day_of_readings_each_second_is_played_exactly)
{
    enum { DAY_S = 86400 };
    struct buffer text = { 0 };

    buffer_append_text(&text, "t,Torre\n");
    for (int time_s = 0; time_s <= DAY_S; time_s++) {
        buffer_append_format(&text, "%d,%d\n", time_s, time_s % 997);
    }
    struct played played = play(text.data);
    assert_near(sky_length_s(&played.sky), DAY_S, 0);
    for (int64_t time_s = 0; time_s <= DAY_S; time_s++) {
        assert_near(sky_value(&played.sky, POINTS[0].place, 1000 * time_s), (double)(time_s % 997),
                    0);
    }
    sky_table_release(&played.table);
    buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_recording_is_interpolated_and_then_starts_again),
        cmocka_unit_test(headings_match_in_any_case),
        cmocka_unit_test(gaps_are_interpolated_however_they_are_written),
        cmocka_unit_test(a_column_with_no_value_is_left_out_and_noted),
        cmocka_unit_test(the_other_cells_tell_thousands_from_decimals),
        cmocka_unit_test(times_may_be_clock_times),
        cmocka_unit_test(a_day_of_readings_each_second_is_played_exactly),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
