// Streams and events. Work is done when it is issued, which is one of the orders that streams allow.
#pragma clang system_header

typedef __gpudbg_stream *__GPU(Stream_t);
typedef __gpudbg_event *__GPU(Event_t);
typedef void (*__GPU(StreamCallback_t))(__GPU(Stream_t), __GPU(Error_t), void *);
typedef void (*__GPU(HostFn_t))(void *);

enum : unsigned {
  __GPU(StreamNonBlocking) = 1,
  __GPU(EventDefault) = 0,
  __GPU(EventBlockingSync) = 1,
  __GPU(EventDisableTiming) = 2,
  __GPU(EventInterprocess) = 4,
  __GPU(EventWaitDefault) = 0,
};

__GPU_CALL __GPU(DeviceSynchronize)() { return __GPU_REQUEST("synchronize", 0); }
__GPU_CALL __GPU(ThreadSynchronize)() { return __GPU_REQUEST("synchronize", 0); }

__GPU_CALL __GPU(StreamCreate)(__GPU(Stream_t) *stream) { return __GPU_REQUEST("createStream", stream); }
__GPU_CALL __GPU(StreamCreateWithFlags)(__GPU(Stream_t) *stream, unsigned) { return __GPU_REQUEST("createStream", stream); }
__GPU_CALL __GPU(StreamCreateWithPriority)(__GPU(Stream_t) *stream, unsigned, int) {
  return __GPU_REQUEST("createStream", stream);
}
__GPU_CALL __GPU(DeviceGetStreamPriorityRange)(int *least, int *greatest) {
  if (least) *least = 0;
  if (greatest) *greatest = 0;
  return __GPU(Success);
}
__GPU_CALL __GPU(StreamDestroy)(__GPU(Stream_t) stream) { return __GPU_REQUEST("destroyStream", stream); }
__GPU_CALL __GPU(StreamSynchronize)(__GPU(Stream_t) stream) { return __GPU_REQUEST("synchronize", stream); }
__GPU_CALL __GPU(StreamQuery)(__GPU(Stream_t) stream) { return __GPU_REQUEST("synchronize", stream); }
__GPU_CALL __GPU(StreamWaitEvent)(__GPU(Stream_t) stream, __GPU(Event_t) event, unsigned = 0) {
  return __GPU_REQUEST("awaitEvent", event, stream);
}
__GPU_CALL __GPU(StreamAddCallback)(__GPU(Stream_t) stream, __GPU(StreamCallback_t) callback, void *data, unsigned) {
  callback(stream, __GPU_REQUEST("synchronize", stream), data);
  return __GPU(Success);
}
__GPU_CALL __GPU(LaunchHostFunc)(__GPU(Stream_t) stream, __GPU(HostFn_t) function, void *data) {
  __GPU(Error_t) error = __GPU_REQUEST("synchronize", stream);
  if (!error) function(data);
  return error;
}

__GPU_CALL __GPU(EventCreate)(__GPU(Event_t) *event, unsigned flags = 0) { return __GPU_REQUEST("createEvent", event, flags); }
__GPU_CALL __GPU(EventCreateWithFlags)(__GPU(Event_t) *event, unsigned flags) {
  return __GPU_REQUEST("createEvent", event, flags);
}
__GPU_CALL __GPU(EventDestroy)(__GPU(Event_t) event) { return __GPU_REQUEST("destroyEvent", event); }
__GPU_CALL __GPU(EventRecord)(__GPU(Event_t) event, __GPU_STREAM) { return __GPU_REQUEST("recordEvent", event, stream); }
__GPU_CALL __GPU(EventRecordWithFlags)(__GPU(Event_t) event, __GPU_STREAM, unsigned = 0) {
  return __GPU_REQUEST("recordEvent", event, stream);
}
__GPU_CALL __GPU(EventSynchronize)(__GPU(Event_t) event) { return __GPU_REQUEST("awaitEvent", event, 0); }
__GPU_CALL __GPU(EventQuery)(__GPU(Event_t) event) { return __GPU_REQUEST("awaitEvent", event, 0); }
__GPU_CALL __GPU(EventElapsedTime)(float *milliseconds, __GPU(Event_t) start, __GPU(Event_t) stop) {
  return __GPU_REQUEST("elapsedTime", milliseconds, start, stop);
}
