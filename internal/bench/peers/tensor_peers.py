"""Eager torch, in float32 without TF32, beside the cases of tensor.go."""

import torch
import torch.nn.functional as F
from peer import Peer, copy_rate, noise

torch.backends.cuda.matmul.allow_tf32 = False


def tensor(*shape):
    return torch.from_dlpack(noise(torch.Size(shape).numel())).view(shape)


def rope(kind, p):
    dim, dtype = p["head_dim"], torch.float16 if kind == "float16" else torch.float32
    q, k = (tensor(p["batch"], p["seq"], p[heads], dim).to(dtype) for heads in ("q_heads", "kv_heads"))
    cos, sin = (tensor(p["seq"], 1, dim).to(dtype) for _ in range(2))

    def partners(x):
        if kind == "interleaved":
            return torch.stack((-x[..., 1::2], x[..., ::2]), dim=-1).flatten(-2)
        return torch.cat((-x[..., dim // 2:], x[..., :dim // 2]), dim=-1)

    yield copy_rate(0.85)
    yield Peer("eager torch", lambda: [x * cos + partners(x) * sin for x in (q, k)], target=3)


def permute(_, p):
    shape, axes = ([p[f"{key}{i}"] for i in range(p["rank"])] for key in ("size", "axis"))
    x = tensor(*shape)
    yield copy_rate(0.8)
    yield Peer("torch permute, contiguous", lambda: x.permute(axes).contiguous(), target=1)


def rmsnorm(_, p):
    x, weight = tensor(p["values"] // p["width"], p["width"]), tensor(p["width"])
    yield copy_rate(0.85)
    yield Peer("torch rms_norm", lambda: F.rms_norm(x, weight.shape, weight, 1e-6))


def elementwise(kind, p):
    a, b = tensor(p["values"]), tensor(p["values"])

    def swiglu():
        gate, value = a.view(-1, 2 * p["width"]).chunk(2, dim=1)
        return F.silu(gate) * value

    yield copy_rate(0.85)
    yield Peer("torch", {"add": lambda: a + b, "mul": lambda: a * b, "silu": lambda: F.silu(a), "swiglu": swiglu}[kind])


def linear(kind, p):
    x, weight = tensor(p["rows"], p["in"]), tensor(p["out"], p["in"])
    if kind == "matvec":
        yield copy_rate(0.85)
    yield Peer("torch linear", lambda: F.linear(x, weight), target=None if kind == "matvec" else 0.8)


def attention(kind, p):
    k, v = (tensor(1, p["kv_heads"], p["keys"], p["head_dim"]) for _ in range(2))
    # One token sees every key, so the heads that share keys can pass as that many unmasked queries.
    q = tensor(1, p["kv_heads"], p["seq"] * p["q_heads"] // p["kv_heads"], p["head_dim"])
    if kind == "causal":
        yield Peer("torch scaled_dot_product_attention", lambda: F.scaled_dot_product_attention(q, k, v, is_causal=True), target=1)
    else:
        # In float32, scaled_dot_product_attention does not share out one token's keys, and is far slower than this.
        yield copy_rate(0.75)
        yield Peer("torch matmul, softmax, matmul", lambda: torch.softmax(q @ k.mT * p["head_dim"] ** -0.5, -1) @ v)


def peers(name, p):
    op, kind = name.split("/")
    yield from {f.__name__: f for f in (rope, permute, rmsnorm, elementwise, linear, attention)}[op](kind, p)
    torch.cuda.empty_cache()
