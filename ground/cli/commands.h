/* Each takes the command line from its own name on, and returns the exit status. */
#pragma once

int command_up(int argc, char **argv);
int command_sim(int argc, char **argv);
int command_import(int argc, char **argv);
int command_site(int argc, char **argv);
int command_request(int argc, char **argv);
int command_trial(int argc, char **argv);
int command_fleet(int argc, char **argv);
int command_for_mission(int argc, char **argv);
int command_for_vehicles(int argc, char **argv);
