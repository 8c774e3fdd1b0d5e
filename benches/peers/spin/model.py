"""Prints a Promela model of a ring of motes, for SPIN."""

import argparse


def k_state(motes: int) -> str:
    """Dijkstra's ring from every configuration, with as many values as motes."""
    last = motes - 1
    guards = [f"(x[0]==x[{last}])"] + [f"(x[{i + 1}]!=x[{i}])" for i in range(last)]
    moves = [f"(x[0]+1)%{motes}"] + [f"x[{i}]" for i in range(last)]
    choices = "\n".join(
        " if " + " ".join(f":: x[{i}]={value}" for value in range(motes)) + " fi;"
        for i in range(motes)
    )
    steps = "\n".join(
        f" :: d_step {{ {guards[i]} -> x[{i}] = {moves[i]} }}" for i in range(motes)
    )
    return f"""byte x[{motes}]; bit go;
#define one (go && ({"+".join(guards)})==1)
active proctype daemon() {{ atomic {{
{choices}
 go=1 }};
 do
{steps}
 od }}
ltl stab {{ <>[] one }}
ltl conv {{ <> one }}"""


def lcr(motes: int) -> str:
    """LCR in every order of ids. A `d_step` would defeat partial-order reduction."""
    return f"""#define N {motes}
chan q[N] = [N] of {{ byte }};
proctype node(chan in, out; byte id) {{ byte m, leader; xr in; xs out; out!id;
end: do ::  {{ in?m;
  if :: m >= 128 -> leader = m-128; assert(leader == N); if :: leader != id -> out!m :: else fi
     :: m < 128 && m > id -> out!m
     :: m == id -> leader = id; assert(id == N); out!id+128
     :: m < id fi; m = 0 }} od }}
init {{ byte i, j, t; byte id[N]; atomic {{
  for (i : 0 .. N-1) {{ id[i] = N-i }}
  for (i : 1 .. N-2) {{ j = i; do :: j < N-1 -> j++ :: break od; t = id[i]; id[i] = id[j]; id[j] = t }}
  for (i : 0 .. N-1) {{ run node(q[i], q[(i+1)%N], id[i]); id[i] = 0 }}
  i = 0; j = 0; t = 0 }} }}"""


def main() -> None:
    models = {"k-state": k_state, "lcr": lcr}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=models)
    parser.add_argument("motes", type=int)
    arguments = parser.parse_args()
    print(models[arguments.model](arguments.motes))


if __name__ == "__main__":
    main()
