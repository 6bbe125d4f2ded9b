# Receives and downloads files. Each is named KEY.partial until it is complete and its hash has been checked.
# KEY is the SHA-256 that the file must have, or starts with "unchecked-". Each entry point first takes the directory.

# Parses $manifest, each line of which has a file's key, size, value and name.
function Get-ManifestFiles([string]$Directory) {
    foreach ($line in $manifest.Split("`n") | Where-Object { $_ }) {
        $key, $size, $value, $name = $line -split ' ', 4
        @{ Key = $key; Size = [long]$size; Value = $value; Name = $name; Path = "$Directory\$name"; Partial = "$Directory\$key.partial" }
    }
}

function Format-Hash([byte[]]$Hash) { [BitConverter]::ToString($Hash).Replace('-', '').ToLowerInvariant() }

function Get-Hash([string]$Path, [string]$Algorithm = 'sha256') {
    $hasher = ("Security.Cryptography.$Algorithm" -as [type])::Create()
    $file = [IO.File]::OpenRead($Path)
    try { Format-Hash ($hasher.ComputeHash($file)) } finally { $file.Dispose() }
}

function Get-FreeSpace([string]$Directory) {
    $kernel32, $free = (Import-Native 'kernel32.dll' @{ GetDiskFreeSpaceExW = @([bool], [string], [long].MakeByRefType(), [IntPtr], [IntPtr]) }), [long]0
    if ($kernel32::GetDiskFreeSpaceExW("$Directory\", [ref]$free, [IntPtr]::Zero, [IntPtr]::Zero)) { $free } else { [long]::MaxValue }
}

# A transfer can outlive its connection, so this waits for any earlier one.
function Lock-Staging([string]$Directory) {
    if ($is_private -ne 'true') { Wait-Lock "$Directory.lock" }
}

# Prints the directory, the files and parts that it has, and its free space. A value is "keep" or "drop", for a part.
function survey_files([string]$Directory) {
    if (-not $Directory) {
        $Directory = "$([IO.Path]::GetTempPath())provision-$([guid]::NewGuid())"
        New-PrivateFolder $Directory
    } elseif (-not [IO.Path]::IsPathRooted($Directory)) {
        $Directory = "$(Get-StateFolder)\$Directory"
    }
    New-SharedFolder $Directory
    Lock-Staging $Directory
    "directory`t$Directory"
    # No run that left a file a week ago is still going.
    $siblings = if ($Directory -like '*\.provision\incoming\*') { Get-Entries (Get-Parent $Directory) | Where-Object { $_ -ne $Directory } }
    foreach ($path in @(Get-Entries $Directory) + @($siblings) | Where-Object { $_ }) {
        if ([IO.File]::GetLastWriteTimeUtc($path) -lt [DateTime]::UtcNow.AddDays(-7)) { Remove-Leftover $path }
    }
    foreach ($file in Get-ManifestFiles $Directory) {
        if ($file.Value -ne 'keep') { Remove-Entry $file.Partial }
        if ([IO.File]::Exists($file.Path) -and (Get-Hash $file.Path) -eq $file.Key) {
            "have`t$($file.Name)`t$($file.Key)"
        } elseif ([IO.File]::Exists($file.Partial)) {
            "part`t$($file.Name)`t$([IO.FileInfo]::new($file.Partial).Length)"
        }
    }
    "free`t$(Get-FreeSpace $Directory)"
    # An upload is held in a temporary file until it ends, so a cut loses all of it.
    "batch`t$(64MB)"
}

# Gives a file its name if its hash is right, and otherwise removes it.
function Complete-File([string]$Directory, [string]$Key, [string]$Name) {
    $partial = "$Directory\$Key.partial"
    $found = Get-Hash $partial
    if ($found -ne $Key -and $Key -notlike 'unchecked-*') { Remove-Entry $partial; return "damaged`t$Name`t$found" }
    Remove-Entry "$Directory\$Name"
    Move-Entry $partial "$Directory\$Name"
    "have`t$Name`t$found"
}

# A value is the number of the upload's bytes that belong to that file.
function receive_files([string]$Directory) {
    Lock-Staging $Directory
    $upload, $buffer = (Get-Upload), [byte[]]::new(1MB)
    foreach ($file in Get-ManifestFiles $Directory) {
        $stream = [IO.File]::Open($file.Partial, 'Append')
        try {
            for ($left = [long]$file.Value; $left -gt 0; $left -= $count) {
                $count = $upload.Read($buffer, 0, [int][math]::Min($left, [long]$buffer.Length))
                if (-not $count) { throw 'The upload was cut short' }
                $stream.Write($buffer, 0, $count)
            }
            $isComplete = $stream.Length -ge $file.Size
        } finally { $stream.Dispose() }
        if ($isComplete) { Complete-File $Directory $file.Key $file.Name }
    }
}

# With $UsesProxy and no $ProxyUrl, the system's proxy is used. $Headers has a "Name: value" on each line.
function New-Request([string]$Url, [bool]$UsesProxy, [string]$ProxyUrl, [int]$Seconds = 60, [string]$Headers) {
    @{ Url = $Url; UsesProxy = $UsesProxy; ProxyUrl = $ProxyUrl; Seconds = $Seconds; Headers = $Headers }
}

# .NET Framework refuses these headers in the collection, and has a property for each.
function Set-Header($Request, [string]$Name, [string]$Value) {
    switch ($Name) {
        { 'Accept', 'Content-Type', 'Host', 'Referer', 'User-Agent' -contains $_ } { $Request.($Name -replace '-') = $Value }
        { 'Date', 'If-Modified-Since' -contains $_ } { $Request.($Name -replace '-') = [DateTime]::Parse($Value, [cultureinfo]::InvariantCulture) }
        'Connection' { $Request.KeepAlive = $Value -ne 'close' }
        default { $Request.Headers[$Name] = $Value }
    }
}

function New-WebRequest([string]$Url, [bool]$UsesProxy, [string]$ProxyUrl, [int]$Seconds, [string]$Headers) {
    # Old releases of .NET do not offer TLS 1.2 by themselves. Zero leaves the choice to Windows.
    $protocols = [Net.ServicePointManager]::SecurityProtocol
    if ([int]$protocols) { [Net.ServicePointManager]::SecurityProtocol = $protocols -bor [Net.SecurityProtocolType]::Tls12 }
    $uri = [uri]$Url
    $request = [Net.HttpWebRequest]::Create($uri)
    $request.Timeout = $request.ReadWriteTimeout = 1000 * $Seconds
    $request.UserAgent = 'provision'
    if ($uri.UserInfo) {
        $login = [Text.Encoding]::UTF8.GetBytes([uri]::UnescapeDataString($uri.UserInfo))
        $request.Headers['Authorization'] = 'Basic ' + [Convert]::ToBase64String($login)
    }
    foreach ($header in $Headers.Split("`n") | Where-Object { $_ }) {
        $name, $value = $header -split ': ', 2
        Set-Header $request $name $value
    }
    if (-not $UsesProxy) {
        $request.Proxy = $null
    } elseif ($ProxyUrl) {
        $request.Proxy = New-Object Net.WebProxy ([uri]$ProxyUrl)
        $user, $password = ([uri]$ProxyUrl).UserInfo -split ':', 2 | ForEach-Object { [uri]::UnescapeDataString($_) }
        if ($user) { $request.Proxy.Credentials = New-Object Net.NetworkCredential $user, $password }
    }
    $request
}

function Get-WebFailure($Exception) {
    while ($Exception -isnot [Net.WebException]) { $Exception = $Exception.InnerException }
    $Exception
}

# Asks for the bytes from $Start on. .NET Framework follows every redirect but 308.
function Get-Response([hashtable]$Request, [long]$Start) {
    $settings = $Request.Clone()
    for ($redirects = 0; ; $redirects++) {
        $web = New-WebRequest @settings
        if ($Start) { $web.AddRange($Start) }
        try { $response = $web.GetResponse() } catch [Net.WebException] {
            $response = (Get-WebFailure $_.Exception).Response
            if (-not $response -or [int]$response.StatusCode -ne 308) { throw }
        }
        if ([int]$response.StatusCode -ne 308) { return $response }
        $target = [uri]::new($response.ResponseUri, $response.Headers['Location'])
        $response.Close()
        if ($redirects -ge 10 -or ($target.Scheme -ne 'https' -and $target.Scheme -ne $web.RequestUri.Scheme)) { throw 'A redirect was not followed' }
        $settings.Url = $target.AbsoluteUri
        # As with the other redirects.
        $settings.Headers = @($settings.Headers.Split("`n") -notmatch '^(Authorization|Cookie|Host):') -join "`n"
    }
}

# Adds the rest of a download to a file.
function Receive-Rest([IO.FileStream]$File, $Request) {
    try { $response = Get-Response $Request $File.Length } catch [Net.WebException] {
        $failure = Get-WebFailure $_.Exception
        # The server's file is shorter than the part that is here, so the part is of another file.
        if ($failure.Response -and [int]$failure.Response.StatusCode -eq 416) { $File.SetLength(0) }
        if ($failure.Response) { $failure.Response.Close() }
        throw
    }
    try {
        if ([int]$response.StatusCode -ne 206) { $File.SetLength(0) }
        $start = $File.Seek(0, 'End')
        if ($response.ContentLength -gt 10MB -and $response.ContentLength -gt (Get-FreeSpace (Get-Parent $File.Name))) {
            throw "There is no room for $([math]::Ceiling($response.ContentLength / 1e6)) MB in $(Get-Parent $File.Name)"
        }
        $response.GetResponseStream().CopyTo($File)
        if ($File.Length -lt $start + $response.ContentLength) { throw 'The transfer was cut short' }
    } finally { $response.Close() }
}

# A value is the URL. After three tries that bring nothing, the controller takes over that file and the rest.
function download_files([string]$Directory) {
    Lock-Staging $Directory
    foreach ($file in Get-ManifestFiles $Directory) {
        $stream, $usesProxy = [IO.File]::Open($file.Partial, 'OpenOrCreate'), ($file.Name -notin $direct.Split("`n"))
        try {
            for ($failures = 0; ; ) {
                $had = $stream.Length
                try { Receive-Rest $stream (New-Request $file.Value $usesProxy $proxy); break } catch { $reason = $_.Exception.GetBaseException().Message }
                if ($reason -like 'There is no room*') { throw $reason }
                if ($stream.Length -le $had -and ++$failures -ge 3) { return "unavailable`t$reason" }
                "Trying again from byte $($stream.Length): $reason"
                Start-Sleep -Milliseconds 500
            }
        } finally { $stream.Dispose() }
        Complete-File $Directory $file.Key $file.Name
    }
}

# Makes a task's request once. The controller takes over if that fails, or if certificates are not to be checked.
function request_file([string]$Directory, [string]$Key, [string]$Name, [string]$Url, [string]$Headers, [string]$ChecksTls, [string]$UsesProxy, [int]$Seconds) {
    if ($ChecksTls -ne 'true') { return }
    $stream = [IO.File]::Create("$Directory\$Key.partial")
    try { Receive-Rest $stream (New-Request $Url ($UsesProxy -eq 'true') '' $Seconds $Headers) } catch {
        return "unavailable`t$($_.Exception.GetBaseException().Message)"
    } finally { $stream.Dispose() }
    Complete-File $Directory $Key $Name
}

# Prints the SHA-256 of a download, and keeps nothing on the host.
function hash_response([int]$MaxSeconds, [string]$Url, [string]$Headers, [string]$ChecksTls, [string]$UsesProxy) {
    if ($ChecksTls -ne 'true') { return }
    $hasher, $buffer, $length, $clock = [Security.Cryptography.SHA256]::Create(), [byte[]]::new(1MB), 0, [Diagnostics.Stopwatch]::StartNew()
    try {
        $response = Get-Response (New-Request $Url ($UsesProxy -eq 'true') '' ($MaxSeconds / 4) $Headers)
        try {
            $stream = $response.GetResponseStream()
            while ($count = $stream.Read($buffer, 0, $buffer.Length)) {
                $length += $hasher.TransformBlock($buffer, 0, $count, $buffer, 0)
                if ($clock.Elapsed.TotalSeconds -gt $MaxSeconds) { throw 'The transfer takes too long' }
            }
            if ($length -lt $response.ContentLength) { throw 'The transfer was cut short' }
        } finally { $response.Close() }
    } catch {
        return "unavailable`t$($_.Exception.GetBaseException().Message)"
    }
    $null = $hasher.TransformFinalBlock($buffer, 0, 0)
    "sha256`t$(Format-Hash $hasher.Hash)"
}

function hash_file([string]$Path, [string]$Algorithm) { "digest`t$(Get-Hash $Path $Algorithm)" }

# Prints "signed" only if the file has a valid Authenticode signature of that organisation.
function check_signature([string]$Path, [string]$Signer) {
    $signature = Get-AuthenticodeSignature -LiteralPath $Path
    if ($signature.Status -ne 'Valid') {
        $why = "$($signature.Status): $($signature.StatusMessage)".Trim().TrimEnd('.') -replace '\s+', ' '
        $offline = if ('UnknownError', 'NotTrusted' -contains $signature.Status) { ' A host that is offline may lack the root certificate.' }
        "rejected`tit has no valid signature ($why), and no SHA-256 is known for it.$offline Its SHA-256 is $(Get-Hash $Path)"
    } elseif ($signature.SignerCertificate.Subject -notmatch "(^|, )O=`"?$([regex]::Escape($Signer))`"?(,|$)") {
        "rejected`tit is signed by $($signature.SignerCertificate.Subject), not by $Signer"
    } else {
        "signed`t$Signer"
    }
}

# The other arguments are the files' names.
function remove_files([string]$Directory) {
    if ($is_private -eq 'true') { return Remove-Leftover $Directory }
    foreach ($name in $args) { Remove-Leftover "$Directory\$name" }
    Remove-Leftover "$Directory.lock"
    foreach ($each in $Directory, (Get-Parent $Directory)) { if (-not (Get-Entries $each)) { Remove-Leftover $each } }
}
