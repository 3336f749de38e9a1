"""How often `check_gradient` and `torch.autograd.gradcheck` are wrong, on the same corpus."""

import sys
import time
import warnings
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from micrograd_net import check_gradient
from tests.corpus import REGIMES, make_case


def torch_verdict(f, gradient, x):
    import torch

    torch.set_num_threads(1)

    class Wrapped(torch.autograd.Function):
        @staticmethod
        def forward(ctx, point):
            ctx.save_for_backward(point)
            return torch.tensor(f(point.detach().numpy()), dtype=torch.float64)

        @staticmethod
        def backward(ctx, outer):
            return outer * torch.from_numpy(gradient(ctx.saved_tensors[0].detach().numpy()))

    point = torch.tensor(x, requires_grad=True)
    return (
        "pass" if torch.autograd.gradcheck(Wrapped.apply, point, raise_exception=False) else "fail"
    )


def tally(regime, seeds):
    warnings.simplefilter("ignore")
    checkers = {"ours": lambda *case: check_gradient(*case).verdict, "torch": torch_verdict}
    torch_verdict(np.sum, np.ones_like, np.ones(1))  # its import is not part of its time
    counts = Counter()
    for seed in seeds:
        case = make_case(regime, seed)
        for mistake in [None, *case.planted()]:
            counts["planted" if mistake else "right"] += 1
            for name, checker in checkers.items():
                start = time.perf_counter()
                verdict = checker(case.f, case.gradient(mistake), case.x)
                counts[name, "seconds"] += time.perf_counter() - start
                if mistake:
                    counts[name, "missed"] += verdict != "fail"
                else:
                    counts[name, verdict] += 1
    return counts


def main(networks=40, first_seed=1000):
    seeds = range(first_seed, first_seed + networks)
    with ProcessPoolExecutor() as pool:
        tallies = dict(zip(REGIMES, pool.map(tally, REGIMES, [seeds] * len(REGIMES)), strict=True))
    tallies["all"] = total = sum(tallies.values(), Counter())
    print(f"{total['right']} networks, {total['planted']} planted mistakes")
    print("| regime | false alarms | missed | undecided | torch: false alarms | torch: missed |")
    print("|---|---|---|---|---|---|")
    for regime, c in tallies.items():
        rates = [
            *(c["ours", "fail"] / c["right"], c["ours", "missed"] / c["planted"]),
            c["ours", "undecided"] / c["right"],
            *(c["torch", "fail"] / c["right"], c["torch", "missed"] / c["planted"]),
        ]
        print(f"| {regime} | " + " | ".join(f"{rate:.2%}" for rate in rates) + " |")
    print(f"seconds: ours {total['ours', 'seconds']:.0f}, torch {total['torch', 'seconds']:.0f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
