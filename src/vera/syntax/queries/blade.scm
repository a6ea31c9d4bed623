; A component's tag stands for its class.
((program) @_page (#set! scan "(?s)\\{\\{--.*?(?:--\\}\\}|\\Z)|<(?:x-|livewire:)(?:[\\w-]+\\.)*(?P<call>[\\w-]+)") (#set! call "{Name}"))
((program) @_page (#set! scan "@(?:inject|use)\\((?:[^,()]*, *)??[\"'](?P<code>[\\w\\\\]*\\\\\\w+)[\"']"))
