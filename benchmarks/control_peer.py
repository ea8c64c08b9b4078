"""The `imitation` package's DAgger on the task of `control.py cartpole`.

It pins an older Gymnasium, so run this in an environment of its own: pip install imitation.
The learner sees the same three coordinates. "network" has the package's default size and training,
and "linear" is a linear policy with a learning rate that suits it.
"""

import contextlib
import io
import tempfile
import time

import gymnasium
import numpy as np
import torch
from imitation.algorithms.bc import BC
from imitation.algorithms.dagger import SimpleDAggerTrainer
from imitation.policies.base import NonTrainablePolicy
from imitation.util import logger, util
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor


class Expert(NonTrainablePolicy):
    queries = 0

    def _choose_action(self, observation):
        self.queries += 1
        x, v, angle, turn = observation
        return int(x + 2 * v + 20 * angle + 4 * turn > 0)


class View(BaseFeaturesExtractor):
    def __init__(self, space):
        super().__init__(space, 3)

    def forward(self, observations):
        return observations[:, 1:]


def mean_return(policy, episodes=20):
    env, total = gymnasium.make("CartPole-v1"), 0
    for seed in range(episodes):
        observation, over = env.reset(seed=1000 + seed)[0], False
        while not over:
            action = policy.predict(observation, deterministic=True)[0]
            observation, reward, terminated, truncated, _ = env.step(action)
            total, over = total + reward, terminated or truncated
        if total < 500 * (seed + 1) - 10 * episodes:
            return 0  # 490 is out of reach
    return total / episodes


def to_490(seed, layers, rate, episodes, folder):
    """Seconds and expert queries, or None if 15 rounds are not enough."""
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    env = util.make_vec_env("CartPole-v1", rng=rng, n_envs=1)
    spaces = {"observation_space": env.observation_space, "action_space": env.action_space}
    expert, quiet = Expert(**spaces), logger.configure(folder, [])
    policy = ActorCriticPolicy(
        **spaces, lr_schedule=lambda _: 1.0, net_arch=layers, features_extractor_class=View
    )
    cloning = BC(
        **spaces, policy=policy, rng=rng, optimizer_kwargs={"lr": rate}, custom_logger=quiet
    )
    trainer = SimpleDAggerTrainer(
        venv=env,
        scratch_dir=folder,
        expert_policy=expert,
        bc_trainer=cloning,
        rng=rng,
        custom_logger=quiet,
    )
    seconds = 0
    for _ in range(15):
        start = time.process_time()
        trainer.train(
            1,
            rollout_round_min_episodes=episodes,
            rollout_round_min_timesteps=1,
            bc_train_kwargs={"progress_bar": False, "log_rollouts_venv": None},
        )
        seconds += time.process_time() - start
        if mean_return(trainer.policy) >= 490:
            return seconds, expert.queries
    return None


if __name__ == "__main__":
    torch.set_num_threads(1)
    for name, layers, rate in (("network", [32, 32], 1e-3), ("linear", [], 1e-1)):
        for episodes in (3, 1):
            rows = []
            for seed in range(10):
                with (
                    tempfile.TemporaryDirectory() as folder,
                    contextlib.redirect_stderr(io.StringIO()),
                ):
                    rows += filter(None, [to_490(seed, layers, rate, episodes, folder)])
            seconds, queries = np.median(rows, axis=0)
            print(
                f"{name}, {episodes} a round: {len(rows)} of 10 seeds; "
                f"median {seconds:.2f} s, {queries:.0f} queries",
                flush=True,
            )
