# The only code on the command line. The first line of input is the script, which then reads the other lines.
begin {
    $loaded = $false
    if ($ExecutionContext.SessionState.LanguageMode -ne 'FullLanguage') { 'PowerShell is in ConstrainedLanguage mode, as under AppLocker or WDAC. provision needs FullLanguage'; exit 3 }
}
process {
    foreach ($line in $input) {
        if ($loaded) { Receive-Line $line; continue }
        . ([scriptblock]::Create([Text.Encoding]::UTF8.GetString([Convert]::FromBase64String($line))))
        $loaded = $true
    }
}
end { if ($loaded) { Complete-Request } }
