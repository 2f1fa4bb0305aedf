"""A Pipecat bot that remembers its callers. Call `answer` with your own transport and services."""

from pipecat.frames.frames import LLMRunFrame
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import LLMContextAggregatorPair
from pipecat.workers.runner import WorkerRunner

from callmemory_client import CallMemory
from callmemory_client.pipecat import MemoryProcessor

PROMPT = "You take bookings for a restaurant. Greet the caller, and keep your replies short."


async def answer(memory: CallMemory, user_id: str, transport, stt, llm, tts, user_params=None):
    """`user_id` is someone whom you have verified. Their standing consent applies."""
    identity = {"user_id": user_id, "method": "login"}
    async with memory.call(identity=identity) as call:
        context = LLMContext([{"role": "system", "content": PROMPT}])
        aggregators = LLMContextAggregatorPair(context, user_params=user_params)
        stages = [
            transport.input(),
            stt,
            aggregators.user(),
            MemoryProcessor(call, aggregators),
            llm,
            tts,
            transport.output(),
            aggregators.assistant(),
        ]
        worker = PipelineWorker(Pipeline(stages))

        @transport.event_handler("on_client_connected")
        async def greet(*_):
            await worker.queue_frame(LLMRunFrame())

        @transport.event_handler("on_client_disconnected")
        async def hang_up(*_):
            await worker.cancel()

        runner = WorkerRunner(handle_sigint=False)
        await runner.add_workers(worker)
        await runner.run()
